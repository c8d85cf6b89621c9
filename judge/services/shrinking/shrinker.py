"""Making a failing input smaller, for as long as it keeps its verdict."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from itertools import islice

from msgspec.structs import replace

from judge.core.results import TestResult
from judge.core.verdict import Verdict
from judge.engine.events import StageStarted
from judge.engine.plan import JudgePlan
from judge.engine.running.making import NoOutput
from judge.languages.executable import Executable
from judge.sandbox.runner import Runner
from judge.services.inputs.generating import Generated, Generators
from judge.services.inputs.sampling import sample
from judge.services.inputs.search import Deadline, first_found
from judge.services.inputs.tester import Attempt, InputTester, is_failure
from judge.services.shrinking import choices, text
from judge.services.shrinking.moves import Candidate, Form, Pass
from judge.services.shrinking.outline import Outline
from judge.services.shrinking.properties import Properties, learn
from judge.services.shrinking.reading import is_manageable, outline_of

MEMORY_MARGIN = 1.1
"""An MLE must also exceed this many times the limit, or it might not happen the next time."""
REFERENCE_SECONDS = 3.0
"""The reference's time on a candidate, unless the solution's time limit is longer.

With no validator, a candidate may be an input on which the reference never ends.
"""
SAMPLING_SHARE = 0.25
"""The part of the time that may go on generating inputs to learn from."""


class Shrinker:
    """Shrinks one failing input, within a time budget.

    Make one from the failed attempt, and call `shrink`. Afterwards, `deadline.has_passed` says
    whether the time ran out, and `properties` what was kept for want of a validator.
    """

    def __init__(
        self, tester: InputTester, plan: JudgePlan[Executable], failure: Attempt, seconds: float
    ) -> None:
        self.smallest = failure
        self.deadline = Deadline(seconds)
        self.properties: Properties | None = None
        self._sampling_deadline = Deadline(seconds * SAMPLING_SHARE)
        self._tester = tester
        self._plan = plan
        self._tried: dict[bytes, Attempt | None] = {}

    def shrink(self, generators: Generators, generated: Generated | None) -> Attempt:
        """The smallest input found that fails in the same way.

        The generator's choices are shrunk if they are known, and otherwise the input's text.
        """
        self._tester.prepared.engine.emit(StageStarted("shrinking", None))
        if generated and generated.choices:
            self._minimise(generated, choices.PASSES, partial(self._try_choices, generators))
        elif is_manageable(self.smallest.input) and not self.deadline.has_passed:
            self._shrink_text(generators)
        return self.smallest

    def _shrink_text(self, generators: Generators) -> None:
        data, validated = self.smallest.input, self._tester.has_validator
        if not validated:
            others = sample(self._tester.prepared.engine, generators, self._sampling_deadline)
            self.properties = learn(data, others)
        outline = outline_of(data, self.properties.layout if self.properties else None)
        passes = text.passes(outline, validated=validated, properties=self.properties)
        self._minimise(outline, passes, self._try_text)

    def _minimise(
        self,
        form: Form,
        passes: Sequence[Pass[Form, Candidate]],
        attempt: Callable[[Form, Runner, Candidate], tuple[Form, Attempt] | None],
    ) -> None:
        """Runs the passes over and over, until none of them makes the input smaller.

        After a success, a pass continues at the same position.
        """

        def try_at_position(
            runner: Runner, job: tuple[int, Candidate]
        ) -> tuple[int, Form, Attempt] | None:
            smaller = attempt(form, runner, job[1])
            return smaller and (job[0], *smaller)

        engine, has_shrunk = self._tester.prepared.engine, True
        while has_shrunk:
            has_shrunk = False
            for one_pass in passes:
                position = 0
                while not self.deadline.has_passed:
                    positions = islice(enumerate(one_pass(form)), position, None)
                    jobs = ((index, one) for index, candidates in positions for one in candidates)
                    if not (smaller := first_found(engine, jobs, try_at_position, self.deadline)):
                        break
                    position, form, self.smallest = smaller
                    has_shrunk = True

    def _try_choices(
        self, generators: Generators, before: Generated, runner: Runner, values: list[int]
    ) -> tuple[Generated, Attempt] | None:
        generated = generators.remake(runner, before, values)
        if generated is None or choices.simplicity(generated) >= choices.simplicity(before):
            return None
        found = self._try(runner, generated.data, is_well_formed=True)
        return (generated, found) if found else None

    def _try_text(
        self, _before: Outline, runner: Runner, outline: Outline
    ) -> tuple[Outline, Attempt] | None:
        if not (self._tester.has_validator or text.is_plausible(outline, self.properties)):
            return None
        found = self._try(runner, outline.text(), is_well_formed=False)
        return (outline, found) if found else None

    def _try(self, runner: Runner, data: bytes, *, is_well_formed: bool) -> Attempt | None:
        """The attempt on this input, if the input is valid and fails in the same way.

        An input that is likely to be valid is validated only if it fails, which most do not.
        """
        key = sha256(data).digest()
        if key not in self._tried:
            is_invalid = partial(self._tester.objection, runner, data)
            found = None if not is_well_formed and is_invalid() else self._failure(runner, data)
            self._tried[key] = None if found and is_well_formed and is_invalid() else found
        return self._tried[key]

    def _failure(self, runner: Runner, data: bytes) -> Attempt | None:
        try:
            answer = self._tester.answer(
                runner, data, max(REFERENCE_SECONDS, self._plan.limits.time)
            )
        except NoOutput:
            return None
        attempt = self._tester.attempt(runner, self._plan, data, answer)
        if not is_failure(attempt.result) or _failure_kind(attempt.result) != _failure_kind(
            self.smallest.result
        ):
            return None
        if attempt.result.verdict is Verdict.MLE:
            limits = self._plan.limits
            with_margin = replace(
                self._plan, limits=replace(limits, memory=int(limits.memory * MEMORY_MARGIN))
            )
            if (
                self._tester.attempt(runner, with_margin, data, answer).result.verdict
                is not Verdict.MLE
            ):
                return None
        return attempt


def _failure_kind(result: TestResult) -> tuple[object, ...]:
    """What must stay the same while shrinking: the verdict and, for a crash, which crash it is.

    A different crash is a different bug, or a sign that the input is no longer well formed.
    """
    if result.verdict is not Verdict.RTE:
        return (result.verdict,)
    errors = re.findall(r"\b\w*(?:Error|Exception)\b", result.stderr)
    # A sanitizer quotes values and addresses, which change with the input. The place does not.
    cause, _, place = result.message.partition("\nat ")
    cause = re.sub(r"(?<!code )(?<!signal )-?\b[0-9][\w.+]*", "N", cause)
    return cause, place, errors[-1:], re.findall(r'", line (\d+)', result.stderr)[-1:]
