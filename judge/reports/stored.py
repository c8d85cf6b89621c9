"""Submissions as the history keeps them, and as pages show them: JSON, with the failure in full."""

from collections.abc import Callable

from msgspec.structs import asdict

from judge.core.limits import KIB, Limits
from judge.core.problem import Problem
from judge.core.programs import Program
from judge.core.results import CaseResult, GroupResult, Submission
from judge.core.verdict import Verdict
from judge.core.wording import printable
from judge.reports.failures import excerpt, shows_output
from judge.reports.json_report import Json, submission_json
from judge.store.history import History, Record


def in_full(submission: Submission, may_read: Callable[[str], bool] = lambda _: True) -> Json:
    """With the test that surprised the setter, or else the first that failed."""
    failed = (result for result in submission.cases if result.verdict.failed)
    result = (submission.assessment and submission.assessment.surprise) or next(failed, None)
    if result is None:
        return submission_json(submission) | {"failure": None}
    case = next(case for case in submission.problem.cases if case.name == result.name)
    is_compared = shows_output(submission.problem, case, result)
    return submission_json(submission) | {
        "failure": {
            "test": printable(result.name),
            "verdict": result.verdict,
            "message": printable(result.message),
            "input": excerpt(case.input) if may_read(case.input) else "",
            "expected": excerpt(case.answer) if is_compared and may_read(case.answer) else None,
            "output": result.output if is_compared else None,
            "stderr": result.stderr,
            "transcript": result.transcript,
            "picture": result.picture.svg or None if result.picture else None,
            "picture_fault": result.picture.fault or None if result.picture else None,
        }
    }


def without_result(record: Record, verdict: Verdict | None = None, message: str = "") -> Json:
    """The same keys, for one that is waiting, or that could not be judged."""
    facts = {"problem": record.problem, "source": record.filename, "language": record.language}
    unknown = ("score", "max_score", "as_expected", "expected", "time_limit_ms", "memory_limit_kib")
    rest: Json = {"verdict": verdict, "message": printable(message), "groups": [], "tests": []}
    return facts | dict.fromkeys((*unknown, "failure")) | rest


def record_json(history: History, record: Record) -> Json:
    result = (record.status == "done" and history.result(record.id)) or without_result(record)
    result.pop("terms", None)
    own = {"id": record.id, "status": record.status, "submitted_at": record.submitted_at}
    return own | {"failure": None} | result


def summary_json(record: Record) -> Json:
    return {"source" if key == "filename" else key: value for key, value in asdict(record).items()}


def restored(stored: Json, problem: Problem, program: Program) -> Submission:
    """The problem must have the tests that it had."""
    failure = stored.get("failure") or {}

    def seconds(milliseconds: float | None) -> float | None:
        return None if milliseconds is None else milliseconds / 1000

    def result(name: str, test: Json) -> CaseResult:
        details = failure if failure.get("test") == test["name"] else {}
        return CaseResult(
            name,
            Verdict(test["verdict"]),
            test["score"] or 0.0,
            seconds(test["cpu_ms"]),
            seconds(test["wall_ms"]),
            test["memory_kib"] and test["memory_kib"] * KIB,
            details.get("message") or test["message"],
            details.get("output") or "",
            details.get("stderr", ""),
            test.get("transcript", ""),
            borderline=test["borderline"],
            cached=True,
        )

    tests = iter(stored["tests"])
    groups = tuple(
        GroupResult(
            group.name,
            Verdict(kept["verdict"]),
            kept["score"],
            tuple(result(case.name, next(tests)) for case in group.cases),
        )
        for group, kept in zip(problem.groups, stored["groups"], strict=True)
    )
    limits = Limits(stored["time_limit_ms"] / 1000, stored["memory_limit_kib"] * KIB)
    verdict, score = Verdict(stored["verdict"]), stored["score"]
    return Submission(
        problem, program, stored["language"], limits, verdict, score, groups, stored["message"]
    )
