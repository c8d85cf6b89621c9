"""The results of judging: of one test, one group and one submission."""

from msgspec import Struct
from msgspec.structs import replace

from judge.core.limits import Limits
from judge.core.problem import Expectation, Problem
from judge.core.programs import Program
from judge.core.verdict import Verdict


class Outcome(Struct, frozen=True):
    """What a check says about an output."""

    verdict: Verdict
    message: str = ""
    fraction: float = 0.0
    points: float | None = None
    """For a test whose score has no most."""
    feedback: str = ""
    """All of an ICPC checker's message for the judges, if `message` leaves some out."""


ACCEPTED = Outcome(Verdict.AC, fraction=1.0)


class Picture(Struct, frozen=True):
    svg: str = ""
    fault: str = ""
    """Why there is none."""


class CaseResult(Struct, frozen=True, omit_defaults=True):
    name: str
    verdict: Verdict
    fraction: float = 0.0
    """The share of the test's score, from 0 to 1."""
    cpu_time: float | None = None
    wall_time: float | None = None
    memory: int | None = None
    message: str = ""
    output: str = ""
    """How the output began, if the test failed."""
    stderr: str = ""
    """How standard error ended, if the test failed."""
    transcript: str = ""
    """What was said, if an interactive test failed."""
    points: float | None = None
    feedback: str = ""
    borderline: bool = False
    cached: bool = False
    picture: Picture | None = None

    @classmethod
    def of(cls, name: str, outcome: Outcome, output: str = "") -> "CaseResult":
        """For a test on which no solution was run."""
        facts = {"points": outcome.points, "feedback": outcome.feedback, "output": output}
        return replace(
            cls(name, outcome.verdict, outcome.fraction, message=outcome.message), **facts
        )


class GroupResult(Struct, frozen=True):
    name: str
    verdict: Verdict
    score: float | None
    cases: tuple[CaseResult, ...]


class Assessment(Struct, frozen=True):
    """A submission held against what was expected of it."""

    expectation: Expectation
    misses: tuple[str, ...] = ()
    surprise: CaseResult | None = None
    """The first test whose verdict was not permitted."""
    excused: bool = False
    """Whether it only missed a TLE, under a time limit that was scaled up."""


class Submission(Struct, frozen=True):
    problem: Problem
    program: Program
    language: str | None
    limits: Limits
    verdict: Verdict
    score: float | None
    groups: tuple[GroupResult, ...]
    message: str = ""
    """The compiler's output, or why nothing ran."""
    assessment: Assessment | None = None

    @property
    def name(self) -> str:
        return self.problem.name_of(self.program)

    @property
    def cases(self) -> list[CaseResult]:
        return [case for group in self.groups for case in group.cases]

    @property
    def has_judge_error(self) -> bool:
        return self.verdict is Verdict.JE or any(c.verdict is Verdict.JE for c in self.cases)

    @property
    def failed(self) -> bool:
        """Whether it missed its expectation or, having none, was not accepted."""
        if self.assessment:
            return bool(self.assessment.misses) and not self.assessment.excused
        return self.verdict.failed
