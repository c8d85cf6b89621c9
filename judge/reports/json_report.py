"""The JSON report. Its shape is a promise: keys may be added, but not changed."""

from collections.abc import Iterator
from typing import Any

import msgspec

from judge.core.diagnostics import Diagnostic, Status
from judge.core.results import CaseResult, Submission
from judge.core.verdict import Verdict
from judge.core.wording import printable, shown
from judge.reports.report import Report

SCHEMA = 1

Json = dict[str, Any]


def render(report: Report) -> Iterator[bytes]:
    """A submission at a time, since there can be very many."""
    encode, extras = msgspec.json.encode, dict(report.extras)
    given = extras.pop("submissions", None)
    head = {"schema": SCHEMA, "ok": report.status is Status.OK, "sandbox": report.sandbox}
    yield encode(head)[:-1] + b',"submissions":['
    submissions = given if isinstance(given, list) else map(submission_json, report.submissions)
    for number, submission in enumerate(submissions):
        yield b"," * bool(number) + encode(submission)
    rest = {"diagnostics": list(map(diagnostic_json, report.diagnostics)), **extras}
    yield b"]," + encode(rest)[1:] + b"\n"


def submission_json(submission: Submission) -> Json:
    problem, assessment = submission.problem, submission.assessment
    return {
        "problem": printable(problem.id),
        "source": printable(shown(submission.program.path)),
        "language": submission.language,
        "verdict": submission.verdict,
        "score": _score(submission.score),
        "max_score": _score(problem.max_score),
        "as_expected": not assessment.misses if assessment else None,
        "expected": assessment.expectation.text if assessment else None,
        "message": printable(submission.message),
        "time_limit_ms": _milliseconds(submission.limits.time),
        "memory_limit_kib": submission.limits.memory // 1024,
        "groups": [
            {"name": printable(group.name), "verdict": group.verdict, "score": _score(group.score)}
            for group in submission.groups
        ],
        "tests": [case_json(result, problem.scored) for result in submission.cases],
    }


def case_json(result: CaseResult, scored: bool) -> Json:
    message = (
        f"{result.message}\n{result.stderr}" if result.verdict is Verdict.RTE else result.message
    )
    score = result.fraction if result.points is None else result.points
    return {
        "name": printable(result.name),
        "verdict": result.verdict,
        "score": score if scored and result.verdict is not Verdict.SKIPPED else None,
        "cpu_ms": _milliseconds(result.cpu_time),
        "wall_ms": _milliseconds(result.wall_time),
        "memory_kib": None if result.memory is None else result.memory // 1024,
        "cached": result.cached,
        "borderline": result.borderline,
        "message": printable(message.rstrip()),
        **({"transcript": result.transcript} if result.transcript else {}),
    }


def diagnostic_json(diagnostic: Diagnostic) -> Json:
    return {
        "level": diagnostic.level,
        "file": diagnostic.file and printable(shown(diagnostic.file)),
        "line": diagnostic.line,
        "message": printable("; ".join(filter(None, (diagnostic.message, diagnostic.fix)))),
    }


def _milliseconds(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds * 1000, 1)


def _score(score: float | None) -> float | None:
    return None if score is None else round(score, 9)
