"""Noticing a reference that prints nothing, against which a stress test would prove nothing."""

from contextlib import suppress

from judge.core.diagnostics import Refusal, Status, refuse_if_any_error
from judge.engine.preparing.empty_answers import expects_printed_answers, printed_nothing
from judge.engine.running.making import NoOutput
from judge.sandbox.runner import Runner
from judge.services.inputs.generating import Generators
from judge.services.inputs.search import Deadline, first_found
from judge.services.inputs.tester import InputTester

ENOUGH_INPUTS = 100
"""Empty answers may be chance until the reference has given this many, and no other."""
MAX_EXTRA_SECONDS = 5.0
"""The time for getting that many, if the search has ended with fewer."""


class EmptyAnswerWatch:
    """Takes note of the reference's answers in a search. Call `check` at the end."""

    def __init__(self, tester: InputTester, generators: Generators) -> None:
        self._tester = tester
        self._generators = generators
        self._is_satisfied = not expects_printed_answers(tester.prepared.problem)
        self._numbers: set[int] = set()
        self._files: list[str] = []

    @property
    def is_hopeless(self) -> bool:
        """Whether the reference has shown that it answers in a file, so that the search may end."""
        return not self._is_satisfied and bool(self._files) and len(self._numbers) >= ENOUGH_INPUTS

    def note(self, runner: Runner, number: int, data: bytes, answer: bytes | None) -> None:
        if self._is_satisfied or (answer or b"").strip():
            self._is_satisfied = True
            return
        if not self._numbers:
            self._files = self._tester.files_of_reference(runner, data)
        self._numbers.add(number)

    def check(self) -> None:
        """Refuses or warns if every answer was empty, and those to some more inputs are too."""
        if self._is_satisfied or not self._numbers:
            return
        prepared = self._tester.prepared
        more = range(max(self._numbers) + 1, ENOUGH_INPUTS)
        if first_found(prepared.engine, more, self._prints, Deadline(MAX_EXTRA_SECONDS)):
            return
        complaint = printed_nothing(
            prepared.problem,
            f"on every input ({len(self._numbers):,} tried)",
            self._files,
            Status.JUDGE_ERROR,
            may_be_meant=self._prints_on_a_test(),
        )
        refuse_if_any_error([complaint])
        prepared.engine.emit(complaint)

    def _prints(self, runner: Runner, number: int) -> bool | None:
        with suppress(Refusal, NoOutput):  # the search itself did not get as far as this input
            data = self._generators.make(runner, number).data
            self.note(runner, number, data, self._tester.answer(runner, data))
        return self._is_satisfied or None

    def _prints_on_a_test(self) -> bool:
        prepared = self._tester.prepared
        has_tests = bool(prepared.problem.whole.tests)
        return has_tests and not prepared.maker.tests_if_reference_is_silent()
