"""What judging asks of whatever runs the tests: this machine's pool, or a cluster."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Protocol

from msgspec import Struct

from judge.core.diagnostics import Refusal
from judge.core.limits import Limits
from judge.core.problem import Group
from judge.core.programs import Program
from judge.core.results import CaseResult
from judge.core.scoring import Scorecard
from judge.engine.trial import Test
from judge.languages.language import CompileError


class Slot(Struct, frozen=True):
    number: int
    """Among all of the problem's tests."""
    group: Group
    position: int
    test: Test


class Entry:
    """One solution on its way through the tests."""

    def __init__(
        self, program: Program, language: str | None, limits: Limits, scorecard: Scorecard
    ) -> None:
        self.program = program
        self.language = language
        self.limits = limits
        self.scorecard = scorecard
        self.to_do: deque[Slot] = deque()
        self.is_built = False
        """Until it is, it has only one job at a time."""
        self.failure: CompileError | Refusal | None = None
        self.source = b""
        """As it was judged. Nothing, for a folder."""
        self.identity = ""
        """A fingerprint of all the files of its build."""
        self.running = 0
        self.judged = 0
        self.first_failure: int | None = None


class Job(Struct, frozen=True):
    entry: Entry
    slots: list[Slot]
    draws: bool
    """Whether a failure is worth a picture."""

    @property
    def tests(self) -> list[Test]:
        return [slot.test for slot in self.slots]


Reply = list[CaseResult] | CompileError | Refusal
"""The results of a job's first test, and of any number of those that follow it."""


class Executor(Protocol):
    @property
    def size(self) -> int:
        """How many jobs it does at a time."""

    def admit(self, entry: Entry) -> None:
        """Before its first job. Raises CompileError or Refusal if there will be none."""

    def recall(self, entry: Entry, test: Test, *, draws: bool) -> CaseResult | None:
        """An earlier result that still holds."""

    def takes_more(self, entry: Entry, slots: list[Slot]) -> bool:
        """Whether the entry's next test may join these in one job."""

    def each(self, jobs: Iterator[Job], done: Callable[[Job, Reply], None]) -> None:
        """Until there is no job and none is running. Drawing a job and `done` take turns."""

    def dismiss(self, entry: Entry) -> None:
        """After its last job."""
