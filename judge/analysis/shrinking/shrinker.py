"""Making a failing input smaller, for as long as it keeps its verdict."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from itertools import islice

from msgspec.structs import replace

from judge.analysis.generating import Generated, Generators
from judge.analysis.rig import Attempt, NoAnswer, Rig, is_failure
from judge.analysis.search import Deadline, first_found
from judge.analysis.shrinking import choices, text
from judge.analysis.shrinking.moves import Candidate, Form, Pass
from judge.analysis.shrinking.outline import Outline
from judge.analysis.shrinking.survey import is_manageable, outline_of
from judge.core.results import CaseResult
from judge.core.verdict import Verdict
from judge.engine.events import StageStarted
from judge.engine.trial import Trial
from judge.sandbox.runner import Runner

MEMORY_MARGIN = 1.1
"""An input that only just goes over the memory limit would not do so the next time."""
REFERENCE_SECONDS = 3.0
"""With no validator, an input may be one on which the reference never ends."""


class Shrinker:
    def __init__(self, rig: Rig, trial: Trial, failure: Attempt, seconds: float) -> None:
        self.smallest = failure
        self.deadline = Deadline(seconds)
        self._rig = rig
        self._trial = trial
        self._tried: dict[bytes, Attempt | None] = {}

    def shrink(self, generators: Generators, made: Generated | None) -> Attempt:
        self._rig.builds.engine.emit(StageStarted("shrinking", None))
        if made and made.choices:
            self._minimise(made, choices.PASSES, partial(self._try_choices, generators))
        elif is_manageable(self.smallest.input) and not self.deadline.has_passed:
            outline = outline_of(self.smallest.input)
            passes = text.passes(outline, validated=self._rig.has_validator)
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

        engine, has_shrunk = self._rig.builds.engine, True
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
        if not (self._rig.has_validator or outline.keeps_its_order):
            return None
        found = self._try(runner, outline.text(), is_well_formed=False)
        return (outline, found) if found else None

    def _try(self, runner: Runner, data: bytes, *, is_well_formed: bool) -> Attempt | None:
        """An input that is likely to be valid is validated last, which mostly means never."""
        key = sha256(data).digest()
        if key not in self._tried:
            is_invalid = partial(self._rig.objection, runner, data)
            found = None if not is_well_formed and is_invalid() else self._failure(runner, data)
            self._tried[key] = None if found and is_well_formed and is_invalid() else found
        return self._tried[key]

    def _failure(self, runner: Runner, data: bytes) -> Attempt | None:
        try:
            answer = self._rig.answer(runner, data, max(REFERENCE_SECONDS, self._trial.limits.time))
        except NoAnswer:
            return None
        attempt = self._rig.attempt(runner, self._trial, data, answer)
        if not is_failure(attempt.result) or _kind(attempt.result) != _kind(self.smallest.result):
            return None
        if attempt.result.verdict is Verdict.MLE:
            limits = self._trial.limits
            roomy = self._trial.within(replace(limits, memory=int(limits.memory * MEMORY_MARGIN)))
            if self._rig.attempt(runner, roomy, data, answer).result.verdict is not Verdict.MLE:
                return None
        return attempt


def _kind(result: CaseResult) -> tuple[object, ...]:
    """Another crash is another fault, or the sign of an input that has lost its form."""
    if result.verdict is not Verdict.RTE:
        return (result.verdict,)
    errors = re.findall(r"\b\w*(?:Error|Exception)\b", result.stderr)
    return result.message, errors[-1:], re.findall(r'", line (\d+)', result.stderr)[-1:]
