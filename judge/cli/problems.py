"""Loading the problems that a command names."""

from collections.abc import Sequence
from pathlib import Path

from judge.cli.invocation import Invocation
from judge.cli.sources import problem_for
from judge.core.programs import Program
from judge.formats.loading import Loaded, load_problem
from judge.formats.loose import bare_problem
from judge.formats.workspace import find_problem, find_workspace, problems_here
from judge.languages.catalog import load_catalog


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


def load_or_bare(invocation: Invocation, program: Program, folder: Path | None = None) -> Loaded:
    """The program's problem. If it has none, one with no tests, in its folder or the one given."""
    if found := problem_for(program.path.parent, invocation.options):
        return load(invocation, found)
    workspace = find_workspace()
    catalog = load_catalog(workspace.config, invocation.engine.yaml)
    return Loaded(bare_problem(folder or program.path.parent), workspace, catalog)
