"""Narrowing a problem to some of its tests."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from judge.core.diagnostics import Refusal, error, refuse_if_any_error
from judge.core.problem import Case, Group, Problem
from judge.core.wording import suggestion


def matches(name: str, pattern: str) -> bool:
    """A pattern is a test's name, a folder that it is in, or a glob for either."""
    pattern = pattern.rstrip("/")
    if name == pattern or name.startswith(f"{pattern}/"):
        return True
    return fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*")


def check_patterns(problems: Sequence[Problem], patterns: Sequence[str]) -> None:
    """Each must match somewhere: checking nothing is never a pass."""
    names = [case.name for problem in problems for case in problem.cases]
    groups = [group.name for problem in problems for group in problem.groups]
    refuse_if_any_error(
        error(f"no test or group matches `{pattern}`", suggestion(pattern, groups + names))
        for pattern in patterns
        if not any(matches(name, pattern) for name in groups + names)
    )


def is_sample(group: Group, case: Case) -> bool:
    return case.is_sample or group.name == "sample"


def samples(problem: Problem) -> Problem:
    narrowed = _keep(problem, is_sample)
    if not narrowed.groups:
        fix = "add a group named `sample`, choose tests with --only, or use `judge submit`"
        raise Refusal([error(f"{problem.id} has no sample tests", fix)])
    return narrowed


def narrow(problem: Problem, patterns: Sequence[str]) -> Problem:
    """No patterns mean all tests."""

    def is_wanted(group: Group, case: Case) -> bool:
        return any(matches(name, p) for p in patterns for name in (case.name, group.name))

    return _keep(problem, is_wanted) if patterns else problem


def with_groups(problem: Problem, groups: tuple[Group, ...]) -> Problem:
    """A score for any but the problem's own tests, all of them, would mean nothing."""
    origin = problem.origin or problem
    return replace(
        problem, groups=groups, scored=False, max_score=None, grading=None, origin=origin
    )


def _keep(problem: Problem, is_wanted: Callable[[Group, Case], bool]) -> Problem:
    groups = tuple(
        replace(group, cases=cases)
        for group in problem.groups
        if (cases := tuple(case for case in group.cases if is_wanted(group, case)))
    )
    return problem if groups == problem.groups else with_groups(problem, groups)
