"""A problem's groups, as subtasks that each earn their points times their worst test's score."""

from msgspec import Struct

from judge.core.problem import Problem
from judge.core.testcases import Aggregation, Group
from judge.formats.tree import Tree

PASS_POINTS = 100.0
"""What a problem without points is worth."""


class Subtask(Struct, frozen=True):
    """A subtask of CMS's score type GroupMin, with the names that its tests have in the problem."""

    points: float
    tests: frozenset[str]


def subtasks_of(problem: Problem, tree: Tree) -> list[Subtask]:
    """A group that adds up its tests makes a subtask of each. Each has the required tests too."""
    groups = {group.name: group for group in problem.groups}
    if not problem.scoring.is_scored:
        parts = [Subtask(0.0, frozenset(group.tests)) for group in groups.values()]
        return [*(parts if len(parts) > 1 else ()), Subtask(PASS_POINTS, frozenset(problem.tests))]
    subtasks = []
    for name, required in problem.requirements().items():
        needed = frozenset(test for other in required for test in groups[other].tests)
        subtasks += _split(groups[name], needed)
        may_be_partial = problem.checking.checkers or problem.task.interactor
        if may_be_partial and any(_counts_parts(groups[other]) for other in required):
            tree.lose("`requires`, for an output that is partly right: it now caps the score")
    return subtasks


def _counts_parts(group: Group) -> bool:
    return group.aggregation is not Aggregation.ALL or not group.points


def _split(group: Group, needed: frozenset[str]) -> list[Subtask]:
    if group.aggregation is Aggregation.SUM and group.points:
        return [Subtask(group.points / len(group.tests), needed | {test}) for test in group.tests]
    return [Subtask(group.points, needed.union(group.tests))]
