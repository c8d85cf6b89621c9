"""Narrowing a problem to some of its tests."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec.structs import replace

from judge.core.diagnostics import Refusal, error, refuse_if_any_error
from judge.core.problem import Problem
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
        if not any(matches(name, pattern) for name in names)
    )


def samples(problem: Problem) -> Problem:
    narrowed = narrow(problem, ["sample"])
    if not narrowed.groups:
        fix = "add a group named `sample`, choose tests with --only, or use `judge submit`"
        raise Refusal([error(f"{problem.id} has no sample tests", fix)])
    return narrowed


def narrow(problem: Problem, patterns: Sequence[str]) -> Problem:
    """No patterns mean all tests. A score for only some of them would mean nothing."""
    if not patterns:
        return problem
    groups = []
    for group in problem.groups:
        cases = [case for case in group.cases if any(matches(case.name, p) for p in patterns)]
        if cases:
            groups.append(replace(group, cases=tuple(cases)))
    if tuple(groups) == problem.groups:
        return problem
    return replace(problem, groups=tuple(groups), scored=False, complete=False)
