"""Legacy ICPC scoring, in which a grader makes one result of each folder's results."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from judge.core.diagnostics import JudgeError
from judge.core.problem import Grading
from judge.core.results import CaseResult
from judge.core.verdict import Verdict
from judge.core.wording import points

VERDICT_MODES = ("worst_error", "first_error", "always_accept")
SCORE_MODES: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": sum,
    "avg": lambda scores: sum(scores) / len(scores),
    "min": min,
    "max": max,
}
FLAGS = (*VERDICT_MODES, *SCORE_MODES, "ignore_sample", "accept_if_any_accepted")

_WORST_FIRST = (Verdict.JE, Verdict.RTE, Verdict.TLE, Verdict.WA)
_COUNTED_AS = {Verdict.MLE: Verdict.RTE, Verdict.OLE: Verdict.RTE, Verdict.PARTIAL: Verdict.AC}


class Grade(Struct, frozen=True):
    verdict: Verdict
    score: float


CustomGrader = Callable[[Grading, list[Grade]], Grade]


def grade_tree(
    node: Grading, results: Mapping[str, CaseResult], custom: CustomGrader
) -> dict[str, Grade]:
    """The grades of this node and those below it, by name. Raises JudgeError."""
    grades: dict[str, Grade] = {}
    parts = []
    for part in node.parts:
        if isinstance(part, Grading):
            grades |= grade_tree(part, results, custom)
            if "ignore_sample" in node.flags and part.name == "sample" and not node.grader:
                continue
            parts.append(grades[part.name])
        elif results[part].verdict is not Verdict.SKIPPED:
            parts.append(_of_test(node, results[part]))
        if parts and parts[-1].verdict is not Verdict.AC and node.stops_at_rejection:
            break
    if any(part.verdict is Verdict.JE for part in parts):
        return grades | {node.name: Grade(Verdict.JE, 0.0)}
    grade = custom(node, parts) if node.grader else _by_default(node.flags, parts)
    grade = Grade(grade.verdict, round(grade.score, 9))  # thirds should add up to a whole
    if grade.verdict is Verdict.AC and not node.lowest <= grade.score <= node.highest:
        bounds = f"{points(node.lowest)} to {points(node.highest)}"
        raise JudgeError(f"{node.name or 'data'} scores {points(grade.score)}, outside {bounds}")
    return grades | {node.name: grade}


def score_mode(flags: Sequence[str]) -> str:
    """Of several, the last counts."""
    return next((flag for flag in reversed(flags) if flag in SCORE_MODES), "sum")


def _of_test(node: Grading, result: CaseResult) -> Grade:
    verdict = _COUNTED_AS.get(result.verdict, result.verdict)
    if verdict is not Verdict.AC:
        return Grade(verdict, node.reject_score)
    return Grade(verdict, node.accept_score if result.points is None else result.points)


def _by_default(flags: Sequence[str], parts: list[Grade]) -> Grade:
    mode = next((flag for flag in reversed(flags) if flag in VERDICT_MODES), "worst_error")
    combine = SCORE_MODES[score_mode(flags)]
    errors = [part.verdict for part in parts if part.verdict is not Verdict.AC]
    any_will_do = "accept_if_any_accepted" in flags and len(errors) < len(parts)
    if not errors or mode == "always_accept" or any_will_do:
        verdict = Verdict.AC
    else:
        verdict = errors[0] if mode == "first_error" else min(errors, key=_WORST_FIRST.index)
    return Grade(verdict, combine([part.score for part in parts]) if parts else 0.0)
