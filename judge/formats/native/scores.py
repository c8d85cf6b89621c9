"""A package's way of scoring a group, in the terms of a native spec."""

from math import isfinite
from typing import Any

from judge.core.problem import Problem, ScoreNode
from judge.core.score_tree import score_mode
from judge.core.testcases import Aggregation, Group, ScoreScale
from judge.formats.tree import Tree

_IGNORED = {"checker_max_score": "ignored"}


def group_scoring(problem: Problem, group: Group, tree: Tree) -> dict[str, Any]:
    """The keys of a native spec that score the group as its package does.

    Whatever they cannot express is recorded in the tree as lost.
    """
    has_checker = bool(problem.checking.checkers or problem.task.interactor)
    if not problem.scoring.is_scored or not group.counts:
        # A sample's score is ignored, unless an export of ours asks for it.
        is_ours = "score=fraction" in problem.tests[group.tests[0]].settings.checker_args
        return dict(_IGNORED) if has_checker and not is_ours else {}
    if problem.scoring.tree:
        config = _from_tree(problem, problem.scoring.tree, group, tree)
    else:
        config = _from_group(problem, group, tree)
    if config is None:
        tree.lose(f"the scoring of {group.name}, which has no native equal: it is worth nothing")
        config = dict(_IGNORED)
    if not has_checker:
        config.pop("checker_max_score", None)
    return config


def _from_group(problem: Problem, group: Group, tree: Tree) -> dict[str, Any] | None:
    if not isfinite(group.points):
        return None
    if problem.scoring.total is not Aggregation.SUM:
        tree.lose(f"taking the {problem.scoring.total} of the groups' scores: they are added up")
    config: dict[str, Any] = {"points": _tidy(group.points), "score": str(group.aggregation)}
    worths = {
        case.settings.worth for case in problem.tests_of(group) if not case.settings.is_static
    }
    if len(worths) > 1:
        tree.lose(
            f"the different points of the tests of {group.name}: they share its points equally"
        )
    settings = problem.tests[group.tests[0]].settings
    if settings.scale is ScoreScale.PERCENT:
        config["checker_max_score"] = 100
    elif settings.scale is ScoreScale.POINTS:
        config["checker_max_score"] = max(filter(None, worths), default="ignored")
    return config


def _from_tree(problem: Problem, top: ScoreNode, group: Group, tree: Tree) -> dict[str, Any] | None:
    """The scoring keys for a group in a score tree, or None if it has no native equal.

    Only a sum of groups, each the sum or the least of its tests, has one.
    """
    *above, node = _path_to(top, group.name)
    mode = score_mode(node.flags)
    if "ignore_sample" in top.flags and group.name.partition("/")[0] == "sample":
        return dict(_IGNORED)
    if problem.scoring.lower_is_better or any(n.scorer or n.reject_score for n in (*above, node)):
        return None
    if any(score_mode(n.flags) != "sum" for n in above) or mode not in ("sum", "min", "avg"):
        return None
    if any(n.stops_at_rejection and len(n.parts) > 1 for n in above[1:]):
        tree.lose("on_reject: break across groups: each group is now scored on its own")

    is_scored_by_checker = problem.tests[group.tests[0]].settings.scale is ScoreScale.UNBOUNDED
    count = len(group.tests) if mode == "sum" else 1
    max_score = node.highest if is_scored_by_checker else node.accept_score * count
    if not isfinite(max_score):
        return None
    survives = "accept_if_any_accepted" in node.flags or "always_accept" in node.flags
    scoring = "sum" if mode != "min" and survives and not node.stops_at_rejection else "all"
    scoring = "min" if is_scored_by_checker and mode == "min" else scoring
    out_of = max_score / count if is_scored_by_checker and max_score else "ignored"
    return {"points": _tidy(max_score), "score": scoring, "checker_max_score": out_of}


def _path_to(node: ScoreNode, name: str) -> list[ScoreNode]:
    for part in node.parts:
        if isinstance(part, ScoreNode) and f"{name}/".startswith(f"{part.name}/"):
            return [node, *_path_to(part, name)]
    return [node]


def _tidy(number: float) -> float:
    return int(number) if number == int(number) else number
