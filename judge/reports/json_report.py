"""The JSON report. Its shape is a promise: keys may be added, but not changed."""

from typing import Any

import msgspec

from judge.core.diagnostics import Diagnostic, Status
from judge.core.results import CaseResult, Submission
from judge.core.verdict import Verdict
from judge.core.wording import printable, shown
from judge.reports.report import Report

SCHEMA = 1

Json = dict[str, Any]


def render(report: Report) -> bytes:
    document = {
        "schema": SCHEMA,
        "ok": report.status is Status.OK,
        "sandbox": report.sandbox,
        "submissions": [submission_json(submission) for submission in report.submissions],
        "diagnostics": [_diagnostic(diagnostic) for diagnostic in report.diagnostics],
    }
    return msgspec.json.encode(document | report.extras) + b"\n"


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
        "tests": [_case(result, problem.scored) for result in submission.cases],
    }


def _case(result: CaseResult, scored: bool) -> Json:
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


def _diagnostic(diagnostic: Diagnostic) -> Json:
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
