"""What is expected of a solution, as a folder of submissions and an entry in submissions.yaml."""

from collections.abc import Collection, Iterable
from typing import Any

from msgspec.structs import replace

from judge.core.authoring import Expectation, ScoreRange
from judge.core.verdict import Verdict
from judge.formats.icpc.export.draft import Dialect, Draft
from judge.formats.icpc.submissions import MEANINGS

_FOLDERS = {("WA",): "wrong_answer", ("TLE",): "time_limit_exceeded", ("RTE",): "run_time_error"}


def as_exported(draft: Draft, expectation: Expectation) -> Expectation:
    """The expectation, restated in terms that the format has.

    The format takes PARTIAL for AC, so only a score can tell them apart.
    """
    permitted = _permitted(expectation, draft.problem.tests)
    if draft.validator_scores and permitted == {Verdict.AC} and not draft.problem.objective:
        max_score = sum(group.points for group in draft.secret)
        return replace(expectation, scores=(ScoreRange(max_score, max_score),))
    if draft.validator_scores or Verdict.PARTIAL not in permitted:
        return expectation

    def demoted(verdicts: tuple[Verdict, ...]) -> tuple[Verdict, ...]:
        return tuple(Verdict.WA if verdict is Verdict.PARTIAL else verdict for verdict in verdicts)

    draft.tree.lose("PARTIAL where it earns no points: it becomes WA")
    rules = (
        replace(r, permitted=demoted(r.permitted), required=demoted(r.required))
        for r in expectation.rules
    )
    return replace(expectation, rules=tuple(rules))


def folder_for(draft: Draft, expectation: Expectation) -> str | None:
    """The folder under submissions/ that expects this, or None if there is no such folder."""
    permitted = _permitted(expectation, draft.problem.tests)
    failures = tuple(name for name in _names(permitted) if name != "AC")
    if Verdict.CE in permitted:
        return None
    is_partial = Verdict.PARTIAL in permitted or bool(failures) or not expectation.rules
    earns_points = any(score.low > 0 for score in expectation.scores)
    has_legacy_folders = draft.is_legacy and draft.dialect is not Dialect.DOMJUDGE
    if has_legacy_folders and is_partial and earns_points:
        return "partially_accepted"
    if not failures and expectation.rules:
        return "accepted"
    if any(rule.required and "AC" not in _names(rule.required) for rule in expectation.rules):
        if failures in _FOLDERS:
            return _FOLDERS[failures]
        if has_legacy_folders and failures == ("WA", "TLE"):
            return "time_limit_exceeded"
        return None if draft.is_legacy else "rejected"
    return None if draft.is_legacy else "other"


def demands_of(draft: Draft, expectation: Expectation) -> dict[str, Any]:
    """A solution's entry in submissions.yaml, with what its folder alone does not say."""
    groups = {group.name: group for group in draft.problem.groups}
    entry: dict[str, Any] = {}
    for rule in expectation.rules:
        required = {"required": _names(rule.required)} if rule.required else {}
        if rule.scope:
            permitted = _permitted(expectation, groups[rule.scope].tests)
            entry[draft.folders[rule.scope]] = {"permitted": _names(permitted), **required}
        elif len(_names(rule.required)) > 1:
            entry |= {"permitted": _names(rule.permitted), **required}
    return entry | ({"score": expectation.scores[0].low} if expectation.scores else {})


def _permitted(expectation: Expectation, tests: Iterable[str]) -> set[Verdict]:
    """The verdicts that the rules let any of these tests have. An included test has several."""
    verdicts: set[Verdict] = set()
    for test in tests:
        rules = [rule for rule in expectation.rules if rule.tests is None or test in rule.tests]
        verdicts |= {v for v in Verdict if rules and all(v in rule.permitted for rule in rules)}
    return verdicts


def _names(verdicts: Collection[Verdict]) -> list[str]:
    return [name for name, meaning in MEANINGS.items() if set(meaning) & set(verdicts)]
