"""Loading the problems that a command names."""

from collections.abc import Sequence
from pathlib import Path

from judge.cli.invocation import Invocation
from judge.formats.archives import unpacked
from judge.formats.finding import find_problem, is_problem, problems_here, problems_under
from judge.formats.loading import LoadedProblem
from judge.services.lookup import load


def find_all(invocation: Invocation, names: Sequence[str]) -> list[Path]:
    """The named problems or, with no names, those that the current folder implies.

    A folder or archive that is no problem stands for the problems in it. Any name that leads
    nowhere is reported and left out.
    """
    paths = [] if names else problems_here()
    for name in names:
        with invocation.reporting():
            path = find_problem(name)
            folder = unpacked(path, invocation.engine.cache)
            paths += [path] if is_problem(folder) else problems_under(folder) or [path]
    return list(dict.fromkeys(paths))


def load_all(invocation: Invocation, names: Sequence[str]) -> list[LoadedProblem]:
    """Loads the problems that `find_all` gives. Any that does not load is reported and left out."""
    problems = []
    for path in find_all(invocation, names):
        with invocation.reporting():
            problems.append(load(invocation.engine, path))
    return problems
