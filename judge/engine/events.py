"""What the engine tells whoever listens. Events come one at a time, though from any thread."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from judge.core.diagnostics import Diagnostic
from judge.core.limits import Limits
from judge.core.problem import Problem
from judge.core.programs import Program
from judge.core.results import CaseResult, Submission


class ProblemStarted(Struct, frozen=True):
    problem: Problem
    limits: Limits
    programs: tuple[Program, ...]
    """Those that will be judged."""


class StageStarted(Struct, frozen=True):
    label: str
    steps: int | None
    """None if that is not known."""


class StepsDone(Struct, frozen=True):
    count: int = 1


class CaseJudged(Struct, frozen=True):
    """Also a step. The submission may yet count it as skipped."""

    program: Program
    result: CaseResult


class SubmissionJudged(Struct, frozen=True):
    submission: Submission


class SourceRefused(Struct, frozen=True):
    """It was not judged. A diagnostic has said why too."""

    path: Path
    cause: str
    problem: str = ""


class SandboxUsed(Struct, frozen=True):
    level: str


class ProblemEnded(Struct, frozen=True):
    pass


Event = (
    ProblemStarted
    | StageStarted
    | StepsDone
    | CaseJudged
    | SubmissionJudged
    | SourceRefused
    | SandboxUsed
    | ProblemEnded
    | Diagnostic
)
Listener = Callable[[Event], None]
