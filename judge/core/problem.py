"""A problem, whatever format it was read from."""

from enum import StrEnum
from pathlib import Path
from typing import Literal

from msgspec import Struct

from judge.core.limits import JURY_LIMITS, Limits
from judge.core.verdict import Verdict
from judge.core.wording import shown

Protocol = Literal["testlib", "icpc"]


class Program(Struct, frozen=True):
    """The source of a solution, checker, validator or generator."""

    path: Path
    language: str | None = None
    """None to go by the file's ending."""


class JuryProgram(Struct, frozen=True):
    program: Program
    protocol: Protocol = "testlib"


class Compare(StrEnum):
    TOKENS = "tokens"
    LINES = "lines"
    UNORDERED_LINES = "unordered-lines"
    EXACT = "exact"


class Comparison(Struct, frozen=True):
    mode: Compare = Compare.TOKENS
    ignore_case: bool = False
    absolute_tolerance: float | None = None
    relative_tolerance: float | None = None

    @property
    def has_tolerance(self) -> bool:
        return self.absolute_tolerance is not None or self.relative_tolerance is not None


class Generation(Struct, frozen=True):
    generator: Program
    args: tuple[str, ...]
    command: str
    """As the user would write it in the spec."""
    line: int | None = None


class Case(Struct, frozen=True):
    """One test. Its paths are plain strings because there can be very many tests."""

    name: str
    input: str
    """For a generated test, where the copy for people goes."""
    answer: str
    """Where the answer is, or would be stored."""
    has_answer: bool = True
    generation: Generation | None = None
    validator_args: tuple[str, ...] = ()


class Scoring(StrEnum):
    ALL = "all"
    SUM = "sum"
    MIN = "min"


class Group(Struct, frozen=True):
    name: str
    cases: tuple[Case, ...]
    points: float = 0.0
    scoring: Scoring = Scoring.ALL
    requires: tuple[str, ...] = ()


class Rule(Struct, frozen=True):
    """Some tests must all have a `permitted` verdict, and one of them a `required` one."""

    permitted: tuple[Verdict, ...]
    required: tuple[Verdict, ...] = ()
    cases: frozenset[str] | None = None
    """None for all."""
    scope: str = ""
    """What to call those tests in a message."""


class Expectation(Struct, frozen=True):
    text: str = "AC"
    rules: tuple[Rule, ...] = (Rule((Verdict.AC,)),)
    score: float | None = None


class Solution(Struct, frozen=True):
    program: Program
    expectation: Expectation = Expectation()


class Problem(Struct, frozen=True):
    id: str
    name: str
    folder: Path
    testdata: Path
    groups: tuple[Group, ...]
    source: str = ""
    limits: Limits = Limits()
    jury_limits: Limits = JURY_LIMITS
    time_multipliers: dict[str, float] = {}
    checker: Comparison | JuryProgram = Comparison()
    validators: tuple[JuryProgram, ...] = ()
    reference: Program | None = None
    solutions: tuple[Solution, ...] = ()
    solutions_folder: str = "solutions"
    stress: tuple[Generation, ...] = ()
    scored: bool = False
    raw_tests: bool = False
    lock: Path | None = None
    """None for tests that cannot be locked."""
    complete: bool = True
    """False once some of the tests have been filtered out."""

    @property
    def cases(self) -> list[Case]:
        return [case for group in self.groups for case in group.cases]

    @property
    def max_score(self) -> float | None:
        return sum(group.points for group in self.groups) if self.scored else None

    def name_of(self, program: Program) -> str:
        """From the problem's folder of solutions if it is there, or else as a user would."""
        home = self.folder / self.solutions_folder
        if program.path.is_relative_to(home):
            return str(program.path.relative_to(home))
        return shown(program.path)

    @property
    def jury(self) -> list[Program]:
        """Every program of the jury but the solutions."""
        helpers = [self.checker, *self.validators]
        programs = [helper.program for helper in helpers if isinstance(helper, JuryProgram)]
        programs += [case.generation.generator for case in self.cases if case.generation]
        return list(dict.fromkeys(programs))
