"""One-line summaries of submissions, small enough to keep thousands in memory."""

from msgspec import Struct

from judge.core.results import RefusedSource, SubmissionResult
from judge.core.verdict import Verdict
from judge.core.wording import shown

MAX_MESSAGE_CHARACTERS = 200


class Row(Struct, frozen=True, gc=False):
    """A submission's summary: its verdict, score, counts of tests, and peak time and memory."""

    problem: str
    source: str
    verdict: Verdict
    message: str
    language: str | None = None
    score: float | None = None
    max_score: float | None = None
    as_expected: bool | None = None
    passed: int = 0
    judged: int = 0
    reused: int = 0
    tests: int = 0
    cpu_time: float | None = None
    memory: int | None = None
    failed_test: str = ""
    failed: bool = False
    has_judge_error: bool = False

    @classmethod
    def of(cls, submission: SubmissionResult) -> "Row":
        results, assessment = submission.tests, submission.assessment
        judged = [result for result in results if result.verdict is not Verdict.SKIPPED]
        failure = next((result for result in judged if result.verdict.failed), None)
        return cls(
            submission.problem.id,
            shown(submission.program.path),
            submission.verdict,
            _gist(submission.message or (failure.message if failure else "")),
            submission.language,
            submission.score,
            submission.problem.scoring.max_score,
            not assessment.misses if assessment else None,
            passed=sum(result.verdict is Verdict.AC for result in judged),
            judged=len(judged),
            reused=sum(result.cached for result in judged),
            tests=len(results),
            cpu_time=max((r.cpu_time for r in judged if r.cpu_time is not None), default=None),
            memory=max((r.memory for r in judged if r.memory is not None), default=None),
            failed_test=failure.name if failure else "",
            failed=submission.failed,
            has_judge_error=submission.has_judge_error,
        )

    @classmethod
    def of_refused(cls, refused: RefusedSource) -> "Row":
        return cls(refused.problem_id, shown(refused.path), Verdict.SKIPPED, _gist(refused.cause))


def _gist(message: str) -> str:
    """A message's first line that names an error, as in a compiler's output, or else its first."""
    lines = message.splitlines() or [""]
    return next((line for line in lines if "error" in line.lower()), lines[0]).strip()[
        :MAX_MESSAGE_CHARACTERS
    ]
