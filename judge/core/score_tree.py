"""Scoring by a tree of groups, each of which combines its parts' results, as legacy ICPC does."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from judge.core.diagnostics import JudgeError
from judge.core.problem import ScoreNode
from judge.core.results import TestResult
from judge.core.verdict import Verdict
from judge.core.wording import points

VERDICT_MODES = ("worst_error", "no_errors", "first_error", "always_accept")
"""`no_errors` is an old name for `worst_error`."""
SCORE_MODES: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": sum,
    "avg": lambda scores: sum(scores) / len(scores),
    "min": min,
    "max": max,
}
FLAGS = (*VERDICT_MODES, *SCORE_MODES, "ignore_sample", "accept_if_any_accepted")

_WORST_FIRST = (Verdict.JE, Verdict.RTE, Verdict.TLE, Verdict.WA)
_COUNTED_AS = {Verdict.MLE: Verdict.RTE, Verdict.OLE: Verdict.RTE, Verdict.PARTIAL: Verdict.AC}


class GroupScore(Struct, frozen=True):
    """The verdict and the score of one node of the tree, or of one test."""

    verdict: Verdict
    score: float


Scorer = Callable[[ScoreNode, list[GroupScore]], GroupScore]


def score_tree(
    node: ScoreNode, results: Mapping[str, TestResult], scorer: Scorer
) -> dict[str, GroupScore]:
    """The verdict and score of this node and of each node below it, by name.

    Raises JudgeError if a score is outside its node's range, or if `scorer` fails.
    """
    scores: dict[str, GroupScore] = {}
    parts = []
    for part in node.parts:
        if isinstance(part, ScoreNode):
            scores |= score_tree(part, results, scorer)
            if "ignore_sample" in node.flags and part.name == "sample" and not node.scorer:
                continue
            parts.append(scores[part.name])
        elif results[part].verdict is not Verdict.SKIPPED:
            parts.append(_of_test(node, results[part]))
        if parts and parts[-1].verdict is not Verdict.AC and node.stops_at_rejection:
            break
    if any(part.verdict is Verdict.JE for part in parts):
        return scores | {node.name: GroupScore(Verdict.JE, 0.0)}
    own = scorer(node, parts) if node.scorer else _default_grader(node.flags, parts)
    own = GroupScore(own.verdict, round(own.score, 9))  # thirds should add up to a whole
    if own.verdict is Verdict.AC and not node.lowest <= own.score <= node.highest:
        bounds = f"{points(node.lowest)} to {points(node.highest)}"
        raise JudgeError(f"{node.name or 'data'} scores {points(own.score)}, outside {bounds}")
    return scores | {node.name: own}


def score_mode(flags: Sequence[str]) -> str:
    """The flag that says how scores are combined. Of several, the last counts."""
    return next((flag for flag in reversed(flags) if flag in SCORE_MODES), "sum")


def _of_test(node: ScoreNode, result: TestResult) -> GroupScore:
    verdict = _COUNTED_AS.get(result.verdict, result.verdict)
    if verdict is not Verdict.AC:
        return GroupScore(verdict, node.reject_score)
    return GroupScore(verdict, node.accept_score if result.points is None else result.points)


def _default_grader(flags: Sequence[str], parts: list[GroupScore]) -> GroupScore:
    mode = next((flag for flag in reversed(flags) if flag in VERDICT_MODES), "worst_error")
    combine = SCORE_MODES[score_mode(flags)]
    errors = [part.verdict for part in parts if part.verdict is not Verdict.AC]
    any_will_do = "accept_if_any_accepted" in flags and len(errors) < len(parts)
    if not errors or mode == "always_accept" or any_will_do:
        verdict = Verdict.AC
    else:
        verdict = errors[0] if mode == "first_error" else min(errors, key=_WORST_FIRST.index)
    return GroupScore(verdict, combine([part.score for part in parts]) if parts else 0.0)
