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
from judge.services.inputs.search import Deadline, first_found
from judge.services.inputs.tester import Attempt, InputTester, is_failure
from judge.services.shrinking import choices, text
from judge.services.shrinking.moves import Candidate, Form, Pass
from judge.services.shrinking.outline import Outline
from judge.services.shrinking.reading import is_manageable, outline_of

MEMORY_MARGIN = 1.1
"""An input that only just goes over the memory limit would not do so the next time."""
REFERENCE_SECONDS = 3.0
"""With no validator, an input may be one on which the reference never ends."""


class Shrinker:
    def __init__(
        self, tester: InputTester, plan: JudgePlan[Executable], failure: Attempt, seconds: float
    ) -> None:
        self.smallest = failure
        self.deadline = Deadline(seconds)
        self._tester = tester
        self._plan = plan
        self._tried: dict[bytes, Attempt | None] = {}

    def shrink(self, generators: Generators, made: Generated | None) -> Attempt:
        self._tester.prepared.engine.emit(StageStarted("shrinking", None))
        if made and made.choices:
            self._minimise(made, choices.PASSES, partial(self._try_choices, generators))
        elif is_manageable(self.smallest.input) and not self.deadline.has_passed:
            outline = outline_of(self.smallest.input)
            passes = text.passes(outline, validated=self._tester.has_validator)
            self._minimise(outline, passes, self._try_text)
        return self.smallest

    def _minimise(
        self,
        form: Form,
        passes: Sequence[Pass[Form, Candidate]],
        attempt: Callable[[Form, Runner, Candidate], tuple[Form, Attempt] | None],
    ) -> None:
        """After a success, a pass goes on at the same spot. It ends when no pass has had one."""

        def at_spot(runner: Runner, job: tuple[int, Candidate]) -> tuple[int, Form, Attempt] | None:
            found = attempt(form, runner, job[1])
            return found and (job[0], *found)

        engine, has_shrunk = self._tester.prepared.engine, True
        while has_shrunk:
            has_shrunk = False
            for one_pass in passes:
                spot = 0
                while not self.deadline.has_passed:
                    spots = islice(enumerate(one_pass(form)), spot, None)
                    jobs = ((index, one) for index, candidates in spots for one in candidates)
                    if not (found := first_found(engine, jobs, at_spot, self.deadline)):
                        break
                    spot, form, self.smallest = found
                    has_shrunk = True

    def _try_choices(
        self, generators: Generators, before: Generated, runner: Runner, values: list[int]
    ) -> tuple[Generated, Attempt] | None:
        made = generators.remake(runner, before, values)
        if made is None or choices.simplicity(made) >= choices.simplicity(before):
            return None
        found = self._try(runner, made.data, is_well_formed=True)
        return (made, found) if found else None

    def _try_text(
        self, _before: Outline, runner: Runner, outline: Outline
    ) -> tuple[Outline, Attempt] | None:
        if not (self._tester.has_validator or outline.keeps_its_order):
            return None
        found = self._try(runner, outline.text(), is_well_formed=False)
        return (outline, found) if found else None

    def _try(self, runner: Runner, data: bytes, *, is_well_formed: bool) -> Attempt | None:
        """An input that is likely to be valid is validated last, which mostly means never."""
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
        if not is_failure(attempt.result) or _kind(attempt.result) != _kind(self.smallest.result):
            return None
        if attempt.result.verdict is Verdict.MLE:
            limits = self._plan.limits
            roomy = replace(
                self._plan, limits=replace(limits, memory=int(limits.memory * MEMORY_MARGIN))
            )
            if self._tester.attempt(runner, roomy, data, answer).result.verdict is not Verdict.MLE:
                return None
        return attempt


def _kind(result: TestResult) -> tuple[object, ...]:
    """Another crash is another fault, or the sign of an input that has lost its form."""
    if result.verdict is not Verdict.RTE:
        return (result.verdict,)
    errors = re.findall(r"\b\w*(?:Error|Exception)\b", result.stderr)
    return result.message, errors[-1:], re.findall(r'", line (\d+)', result.stderr)[-1:]
