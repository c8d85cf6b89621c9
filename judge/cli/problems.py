"""Loading the problems that a command names."""

from collections.abc import Sequence
from pathlib import Path

from judge.cli.invocation import Invocation
from judge.formats.loading import Loaded, load_problem
from judge.formats.workspace import find_problem, problems_here


def load_all(invocation: Invocation, names: Sequence[str]) -> list[Loaded]:
    """With no names, the problems here. Those that do not load are reported and left out."""
    folders = [] if names else problems_here()
    for name in names:
        with invocation.reporting():
            folders.append(find_problem(name))
    problems = []
    for folder in dict.fromkeys(folders):
        with invocation.reporting():
            problems.append(load(invocation, folder))
    return problems


def load(invocation: Invocation, folder: Path) -> Loaded:
    loaded = load_problem(folder, invocation.engine.yaml, invocation.engine.cache)
    invocation.emit_all(loaded.warnings)
    return loaded
