"""From a folder to a problem, with the workspace and languages that go with it."""

from pathlib import Path

from msgspec import Struct

from judge.core.diagnostics import (
    BadInput,
    Diagnostic,
    Refusal,
    in_reading_order,
    refuse_if_any_error,
)
from judge.core.problem import Problem
from judge.formats.workspace import SPEC, Workspace, find_workspace
from judge.languages.catalog import Catalog, load_catalog
from judge.parsing.yaml_files import YamlReader


class Loaded(Struct, frozen=True):
    problem: Problem
    workspace: Workspace
    catalog: Catalog
    warnings: tuple[Diagnostic, ...] = ()


def load_problem(folder: Path, reader: YamlReader) -> Loaded:
    """Raises a Refusal that has all the errors at once."""
    from judge.formats.native.spec import read_problem

    if not (folder / SPEC).exists():
        raise BadInput(
            f"this is not a problem: it has no {SPEC}", "add one with `judge: 1`", folder
        )
    workspace = find_workspace(folder)
    catalog = load_catalog(workspace.config, reader)
    found: list[Diagnostic] = []
    spec = reader.read(folder / SPEC, found)
    if not spec:
        raise Refusal(found)
    problem = read_problem(spec, workspace, catalog, found)
    found = in_reading_order(found)
    refuse_if_any_error(found)
    return Loaded(problem, workspace, catalog, tuple(found))
