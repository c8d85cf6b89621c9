"""What a package expects of a solution, in the terms of a native spec."""

from collections.abc import Mapping
from typing import Any

from judge.core.authoring import Expectation
from judge.core.problem import Problem
from judge.core.verdict import Verdict
from judge.formats.tree import Tree


def solution_entry(
    problem: Problem,
    expectation: Expectation,
    names: Mapping[str, str],
    tree: Tree,
    *,
    is_scored: bool,
) -> dict[str, Any]:
    """A solution's entry in the spec. Whatever it cannot express is recorded in the tree as lost.

    `names` has the native name of each group, and `is_scored` says whether any of those has points.
    """
    scopes = {names[g.name]: frozenset(g.tests) for g in problem.groups if g.name in names}
    rules = expectation.rules
    if any(rule.message or (rule.tests and rule.tests not in scopes.values()) for rule in rules):
        tree.lose("expectations of messages, and of tests that are not one whole group")
    if expectation.is_partial:
        tree.lose("that partially_accepted must score: give those solutions a `score`")
    may_be_partial = is_scored and bool(problem.checking.checkers or problem.task.interactor)
    entry: dict[str, Any]
    if any(rule.tests in scopes.values() for rule in rules):
        by_group = {
            name: _verdicts(expectation, cases, may_be_partial) for name, cases in scopes.items()
        }
        entry = {"groups": by_group}
    else:
        entry = {"verdict": _verdicts(expectation, None, may_be_partial)}
    for score in expectation.scores:
        if score.low == score.high and not score.group and is_scored:
            entry["score"] = score.low
        else:
            tree.lose("expected scores that are ranges, or are of one group")
    return entry


def _verdicts(
    expectation: Expectation, cases: frozenset[str] | None, may_be_partial: bool
) -> str | list[str]:
    """The verdicts to list in the spec for these tests, or for all tests if `cases` is None.

    In a native spec, one of the listed verdicts must occur. So AC is listed only if nothing else
    must.
    """
    rules = [rule for rule in expectation.rules if rule.tests is None or rule.tests == cases]
    permitted = [verdict for verdict in Verdict if all(verdict in r.permitted for r in rules)]
    if not may_be_partial:
        permitted = [verdict for verdict in permitted if verdict is not Verdict.PARTIAL]
    own = [rule for rule in rules if (rule.tests is None) == (cases is None)]
    if any(rule.required and Verdict.AC not in rule.required for rule in own):
        permitted = [verdict for verdict in permitted if verdict is not Verdict.AC]
    return str(permitted[0]) if len(permitted) == 1 else list(map(str, permitted))
