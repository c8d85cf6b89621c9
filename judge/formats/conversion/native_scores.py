"""A package's way of scoring a group, in the terms of a native spec."""

from math import isfinite
from typing import Any

from judge.core.grading import score_mode
from judge.core.problem import Grading, Group, Problem, Scale, Scoring
from judge.formats.tree import Tree

_IGNORED = {"checker_max_score": "ignored"}


def group_scoring(problem: Problem, group: Group, tree: Tree) -> dict[str, Any]:
    has_checker = bool(problem.checkers or problem.interactor)
    if not problem.scored or not group.counts:
        # A sample's score is ignored, unless an export of ours asks for it.
        is_ours = "score=fraction" in group.cases[0].rubric.checker_args
        return dict(_IGNORED) if has_checker and not is_ours else {}
    if problem.grading:
        found = _from_graders(problem, problem.grading, group, tree)
    else:
        found = _from_group(problem, group, tree)
    if found is None:
        tree.lose(f"the scoring of {group.name}, which has no native equal: it is worth nothing")
        found = dict(_IGNORED)
    if not has_checker:
        found.pop("checker_max_score", None)
    return found


def _from_group(problem: Problem, group: Group, tree: Tree) -> dict[str, Any] | None:
    if not isfinite(group.points):
        return None
    if problem.total is not Scoring.SUM:
        tree.lose(f"taking the {problem.total} of the groups' scores: they are added up")
    config: dict[str, Any] = {"points": _tidy(group.points), "score": str(group.scoring)}
    worths = {case.rubric.worth for case in group.cases if not case.rubric.is_static}
    if len(worths) > 1:
        tree.lose(
            f"the different points of the tests of {group.name}: they share its points equally"
        )
    rubric = group.cases[0].rubric
    if rubric.scale is Scale.PERCENT:
        config["checker_max_score"] = 100
    elif rubric.scale is Scale.POINTS:
        config["checker_max_score"] = max(filter(None, worths), default="ignored")
    return config


def _from_graders(
    problem: Problem, top: Grading, group: Group, tree: Tree
) -> dict[str, Any] | None:
    """Only a sum of groups, each the sum or the least of its tests, has a native equal."""
    *above, node = _path_to(top, group.name)
    mode = score_mode(node.flags)
    if "ignore_sample" in top.flags and group.name.partition("/")[0] == "sample":
        return dict(_IGNORED)
    if problem.lower_is_better or any(n.grader or n.reject_score for n in (*above, node)):
        return None
    if any(score_mode(n.flags) != "sum" for n in above) or mode not in ("sum", "min", "avg"):
        return None
    if any(n.stops_at_rejection and len(n.parts) > 1 for n in above[1:]):
        tree.lose("on_reject: break across groups: each group is now scored on its own")

    is_scored_by_checker = group.cases[0].rubric.scale is Scale.UNBOUNDED
    count = len(group.cases) if mode == "sum" else 1
    most = node.highest if is_scored_by_checker else node.accept_score * count
    if not isfinite(most):
        return None
    survives = "accept_if_any_accepted" in node.flags or "always_accept" in node.flags
    scoring = "sum" if mode != "min" and survives and not node.stops_at_rejection else "all"
    scoring = "min" if is_scored_by_checker and mode == "min" else scoring
    out_of = most / count if is_scored_by_checker and most else "ignored"
    return {"points": _tidy(most), "score": scoring, "checker_max_score": out_of}


def _path_to(node: Grading, name: str) -> list[Grading]:
    for part in node.parts:
        if isinstance(part, Grading) and f"{name}/".startswith(f"{part.name}/"):
            return [node, *_path_to(part, name)]
    return [node]


def _tidy(number: float) -> float:
    return int(number) if number == int(number) else number
