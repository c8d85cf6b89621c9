"""Loading the problems that a command names."""

from collections.abc import Sequence

from judge.cli.invocation import Invocation
from judge.formats.finding import find_problem, problems_here
from judge.formats.loading import LoadedProblem
from judge.services.lookup import load


def load_all(invocation: Invocation, names: Sequence[str]) -> list[LoadedProblem]:
    """Loads the named problems or, with no names, those that the current folder implies.

    Any that does not load is reported and left out.
    """
    folders = [] if names else problems_here()
    for name in names:
        with invocation.reporting():
            folders.append(find_problem(name))
    problems = []
    for folder in dict.fromkeys(folders):
        with invocation.reporting():
            problems.append(load(invocation.engine, folder))
    return problems
