"""The keys with which an exported package's test groups are scored."""

from typing import Any

from judge.core.testcases import Aggregation, Group
from judge.core.wording import points
from judge.formats.icpc.export.arguments import share_of
from judge.formats.icpc.export.draft import Dialect, Draft

_AGGREGATIONS = {Aggregation.ALL: "pass-fail", Aggregation.SUM: "sum", Aggregation.MIN: "min"}


def group_scoring(draft: Draft, group: Group, *, is_secret: bool) -> dict[str, Any]:
    if not draft.problem.scoring.is_scored:
        return {}
    if not is_secret and (group.points or draft.problem.objective):
        draft.tree.lose("the points of the sample: the format gives it none")
    if draft.is_legacy:
        return _legacy_scoring(draft, group, is_secret)
    return _current_scoring(draft, group) if is_secret else {}


def total_scoring(draft: Draft) -> dict[str, dict[str, Any]]:
    """The keys for the folders above the groups, by each folder's path."""
    problem = draft.problem
    if not problem.scoring.is_scored:
        return {}
    if not draft.is_legacy:
        whole = sum(round(group.points) for group in draft.secret)
        return {"data/secret": {"max_score": "unbounded" if problem.objective else whole}}
    common = {"on_reject": "continue"}
    if not problem.objective:
        common["range"] = f"0 {sum(group.points for group in draft.secret)!r}"
    return {
        "data": common | {"grader_flags": "ignore_sample"},
        "data/secret": common | {"grader_flags": _with_leniency(draft, "sum first_error")},
    }


def scoring_of_each_test(draft: Draft, group: Group) -> dict[str, Any]:
    """The keys for a subgroup around each of the group's tests, or none if it needs no such.

    DOMjudge gives `accept_score` once for a whole group, where the format gives it for each test.
    """
    is_needed = draft.dialect is Dialect.DOMJUDGE and not draft.validator_scores
    if not (is_needed and group.points and group.aggregation is Aggregation.SUM):
        return {}
    return {"accept_score": share_of(group), "range": f"0 {share_of(group)!r}"}


def _current_scoring(draft: Draft, group: Group) -> dict[str, Any]:
    if group.points % 1:
        draft.tree.lose(f"the {points(group.points)} points of {group.name}: they must be whole")
    config = {
        "max_score": "unbounded" if draft.problem.objective else round(group.points),
        "score_aggregation": _AGGREGATIONS[group.aggregation],
    }
    by_name = {other.name: other for other in draft.problem.groups}
    needed = draft.problem.requirements()[group.name]  # the format does not follow a chain
    kept = [
        draft.folders[name]
        for name in needed
        if by_name[name].aggregation is Aggregation.ALL
        and draft.folders[name] < draft.folders[group.name]
    ]
    if len(kept) < len(needed):
        cause = "it must be an earlier, all-or-nothing group"
        draft.tree.lose(f"a requirement of {group.name}: {cause}")
    return config | ({"require_pass": sorted(kept)} if kept else {})


def _legacy_scoring(draft: Draft, group: Group, is_secret: bool) -> dict[str, Any]:
    if group.requires:
        draft.tree.lose(f"what {group.name} requires: {draft.dialect.value} has no requirements")
    is_sum = group.aggregation is Aggregation.SUM
    config: dict[str, Any] = {
        "on_reject": "continue" if is_sum else "break",
        "grader_flags": _with_leniency(draft, "sum") if is_sum else "min",
    }
    if draft.problem.objective:
        return config
    worth, share = (group.points, share_of(group)) if is_secret else (0.0, 0.0)
    return config | {"accept_score": share, "range": f"0 {worth!r}"}


def _with_leniency(draft: Draft, flags: str) -> str:
    """The flags, and that a failure leaves the other points, unless it would improve the score."""
    return flags if draft.problem.scoring.lower_is_better else f"{flags} accept_if_any_accepted"
