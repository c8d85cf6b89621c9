"""How CMS checks and scores a task, which its own tasks and those of TPS have in common."""

from collections.abc import Iterable

from judge.core.limits import MIB
from judge.core.problem import Scoring
from judge.core.programs import Compare, Comparison, JuryProgram, Program
from judge.core.tasks import Checking, Task
from judge.core.testcases import Group
from judge.core.verdict import Verdict

OUTPUT_LIMIT = 256 * MIB
ZERO = (Verdict.WA, Verdict.TLE, Verdict.MLE, Verdict.OLE, Verdict.RTE)
"""The verdicts with which a test earns no points."""
ANY_VERDICT = (Verdict.AC, Verdict.PARTIAL, *ZERO)


def cms_checking(kind: Task[Program], checker: Program | None) -> Checking[Program]:
    return Checking(
        None if kind.interactor else Comparison(Compare.WHITE_DIFF),
        (JuryProgram(checker, "cms"),) if checker else (),
    )


def cms_scoring(subtasks: Iterable[Group]) -> Scoring:
    return Scoring(True, round(sum(subtask.points for subtask in subtasks), 9))


def permitted_with(required: tuple[Verdict, ...]) -> tuple[Verdict, ...]:
    """The verdicts that a subtask's tests may get, if the worst must be one of `required`.

    A test with no points decides its subtask, so the others may then get anything.
    """
    return ANY_VERDICT if set(required) & set(ZERO) else (Verdict.AC, *required)
