"""Problems that are held in memory, and have no folder."""

from collections.abc import Iterable

from judge.core.problem import Problem
from judge.core.testcases import Group, TestCase, by_name


def problem_in_memory(id: str, tests: Iterable[tuple[bytes, bytes]]) -> Problem:
    """A batch problem with these inputs and answers, named from 1, and otherwise the defaults."""
    cases = by_name(TestCase(str(number), *test) for number, test in enumerate(tests, 1))
    return Problem(id, cases, (Group("tests", tuple(cases)),))
