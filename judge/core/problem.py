"""A problem, whatever format it was read from."""

import os
from enum import StrEnum
from math import inf
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from judge.core.limits import JURY_LIMITS, Limits
from judge.core.programs import Comparison, Generation, JuryProgram, Packaging, Program
from judge.core.verdict import Verdict
from judge.core.wording import shown

Args = tuple[str, ...]


class Scale(StrEnum):
    """What the number that a checker gives a test means."""

    FRACTION = "fraction"
    POINTS = "points"
    """Out of the test's `worth`."""
    PERCENT = "percent"
    UNBOUNDED = "unbounded"
    """Points with no most, which an accepted output must be given."""
    OPTIONAL = "optional"
    """The same, but the checker may also say nothing."""
    IGNORED = "ignored"
    FORBIDDEN = "forbidden"


class Rubric(Struct, frozen=True):
    """How a test is run and checked. Most tests share theirs with the rest of their group."""

    args: Args = ()
    files: str | None = None
    """A folder whose files are put in the solution's working folder."""
    checker_args: Args = ()
    only_checker: str | None = None
    """The name of the one checker to use, of several."""
    comparison: Comparison | None = None
    """Instead of the problem's."""
    validator_args: Args = ()
    named_validator_args: tuple[tuple[str, Args], ...] = ()
    scale: Scale = Scale.FRACTION
    worth: float | None = None
    """None for an equal share of its group's points."""
    out_of: float | None = None
    """The points that a checker gives a perfect output, if not the test's `worth`."""
    is_static: bool = False
    """Whether, instead of running the solution, the static validator reads it."""


PLAIN = Rubric()


class Case(Struct, frozen=True):
    """One test. Its paths are plain strings because there can be very many tests."""

    name: str
    input: str
    """For a generated test, where the copy for people goes."""
    answer: str
    """Where the answer is, or would be stored. The null device, for a test that needs none."""
    has_answer: bool = True
    generation: Generation | None = None
    rubric: Rubric = PLAIN
    is_sample: bool = False

    @property
    def is_stored(self) -> bool:
        """Whether nothing needs to be run to have its input and answer."""
        return self.has_answer and not self.generation

    def without_answer(self) -> "Case":
        """As a test that needs none."""
        return replace(self, answer=os.devnull, has_answer=True)


class Probe(Struct, frozen=True):
    """A test of the jury's own programs."""

    case: Case
    output: str | None
    """What to show the checker; or None, to show the validators the input."""
    is_valid: bool


class Scoring(StrEnum):
    ALL = "all"
    SUM = "sum"
    MIN = "min"


class Group(Struct, frozen=True):
    name: str
    cases: tuple[Case, ...]
    points: float = 0.0
    """May be infinite."""
    scoring: Scoring = Scoring.ALL
    requires: tuple[str, ...] = ()
    is_exhaustive: bool = False
    """Whether a grader needs every test's result, whatever the others were."""
    counts: bool = True
    """Whether it is part of the total."""


class Grading(Struct, frozen=True):
    """A node of a legacy ICPC package's tree of tests, and how its parts make one result."""

    name: str
    parts: "tuple[Grading | str, ...]"
    """Nodes, and the names of tests."""
    stops_at_rejection: bool = True
    flags: Args = ()
    grader: Program | None = None
    accept_score: float = 1.0
    reject_score: float = 0.0
    lowest: float = -inf
    highest: float = inf


class Rule(Struct, frozen=True):
    """Some tests must all have a `permitted` verdict, and one of them a `required` one."""

    permitted: tuple[Verdict, ...]
    required: tuple[Verdict, ...] = ()
    cases: frozenset[str] | None = None
    """None for all."""
    scope: str = ""
    """What to call those tests in a message."""
    message: str = ""
    """What the checker must say of one of them."""

    @property
    def is_strict(self) -> bool:
        """To a package, an output that earns part of the score is accepted too."""
        is_right = set(self.permitted) <= {Verdict.AC, Verdict.PARTIAL}
        return is_right and (not self.required or Verdict.AC in self.required)


class ScoreRange(Struct, frozen=True):
    low: float
    high: float
    group: str | None = None


class Expectation(Struct, frozen=True):
    text: str = "AC"
    rules: tuple[Rule, ...] = (Rule((Verdict.AC,)),)
    scores: tuple[ScoreRange, ...] = ()
    is_partial: bool = False
    """Whether the graders must accept it, with less than the best score."""
    needs_every_test: bool = False


class Solution(Struct, frozen=True):
    program: Program
    expectation: Expectation = Expectation()

    @property
    def is_accepted(self) -> bool:
        """Whether it is meant to be right on every test."""
        rules = self.expectation.rules
        strict = [rule for rule in rules if rule.is_strict]
        covers_all = any(rule.cases is None for rule in strict) or 0 < len(strict) == len(rules)
        return covers_all and not self.expectation.is_partial


class Timing(Struct, frozen=True):
    """How a package's time limit relates to its solutions."""

    is_inferred: bool
    headroom: float
    """The limit is at least this many times what a solution that is fast enough takes."""
    margin: float
    """One that is too slow takes at least this many times the limit."""
    resolution: float
    fast: tuple[tuple[Program, frozenset[str] | None], ...]
    """Solutions, each with the tests on which it is fast enough; None for all."""
    slow: tuple[tuple[Program, frozenset[str] | None], ...]


class Problem(Struct, frozen=True):
    id: str
    name: str
    folder: Path
    testdata: Path
    groups: tuple[Group, ...]
    format: Literal["native", "loose", "icpc", "polygon"] = "native"
    source: str = ""
    statement: Path | None = None
    editorial: Path | None = None

    limits: Limits = Limits()
    jury_limits: Limits = JURY_LIMITS
    time_multipliers: dict[str, float] = {}
    timing: Timing | None = None
    packaging: Packaging = Packaging()

    comparison: Comparison | None = Comparison()
    """For the output, if there is no checker. None where the interactor has the last word."""
    checkers: tuple[JuryProgram, ...] = ()
    interactor: JuryProgram | None = None
    passes: int = 1
    output_only: bool = False
    validators: tuple[JuryProgram, ...] = ()
    static_validator: JuryProgram | None = None
    visualizer: JuryProgram | None = None
    probes: tuple[Probe, ...] = ()

    reference: Program | None = None
    solutions: tuple[Solution, ...] = ()
    solutions_folder: str = "solutions"
    stress: tuple[Generation, ...] = ()

    scored: bool = False
    max_score: float | None = None
    """None if there are no scores, or no most."""
    total: Scoring = Scoring.SUM
    grading: Grading | None = None
    lower_is_better: bool = False

    raw_tests: bool = False
    lock: Path | None = None
    """None for tests that cannot be locked."""
    origin: "Problem | None" = None
    """The whole problem, if this one has only some of its tests, or other ones."""

    @property
    def complete(self) -> bool:
        return self.origin is None

    @property
    def infers_time_limit(self) -> bool:
        return self.timing is not None and self.timing.is_inferred

    @property
    def needs_answers(self) -> bool:
        return self.passes == 1 and bool(self.checkers or self.comparison or not self.interactor)

    @property
    def cases(self) -> list[Case]:
        return [case for group in self.groups for case in group.cases]

    @property
    def helpers(self) -> list[JuryProgram]:
        """Those that have a say in a verdict."""
        return list(filter(None, (*self.checkers, self.interactor, self.static_validator)))

    @property
    def judges(self) -> list[Program]:
        """The jury's programs that judging a solution needs."""
        programs = [helper.program for helper in self.helpers]
        programs += [case.generation.generator for case in self.cases if case.generation]
        return list(dict.fromkeys(programs))

    @property
    def jury(self) -> list[Program]:
        """Every program of the jury but the solutions."""
        return self.judges + [validator.program for validator in self.validators]

    def requirements(self) -> dict[str, list[str]]:
        """For each group, those that it requires, directly or not."""
        direct = {group.name: group.requires for group in self.groups}
        everything = {name: list(names) for name, names in direct.items()}
        for required in everything.values():
            for name in required:
                required += [other for other in direct.get(name, ()) if other not in required]
        return everything

    def name_of(self, program: Program) -> str:
        """From the problem's folder of solutions if it is there, or else as a user would."""
        home = self.folder / self.solutions_folder
        if program.path.is_relative_to(home):
            return str(program.path.relative_to(home))
        return shown(program.path)
