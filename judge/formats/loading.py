"""From a folder or an archive to a problem, with the workspace and languages that go with it."""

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
from judge.formats.archives import unpacked
from judge.formats.workspace import POLYGON_SPEC, SPEC, Workspace, find_workspace, is_problem
from judge.languages.catalog import Catalog, load_catalog
from judge.parsing.yaml_files import YamlReader
from judge.store.cache import Cache


class Loaded(Struct, frozen=True):
    problem: Problem
    workspace: Workspace
    catalog: Catalog
    warnings: tuple[Diagnostic, ...] = ()


def load_problem(path: Path, reader: YamlReader, cache: Cache | None = None) -> Loaded:
    """From a folder or, given a cache to unpack it in, an archive. A refusal has every error."""
    folder = unpacked(path, cache) if cache else path
    if not is_problem(folder):
        raise BadInput(f"this is not a problem: it has no {SPEC}", "add one with `judge: 1`", path)
    workspace = find_workspace(path)
    catalog = load_catalog(workspace.config, reader)
    found: list[Diagnostic] = []
    has_spec = (folder / SPEC).exists()
    spec = reader.read(folder / SPEC, found) if has_spec else reader.parse("", folder / SPEC, found)
    if not spec:
        raise Refusal(found)

    # Each format is imported only when it is met.
    if (folder / POLYGON_SPEC).exists() and not spec["judge"] and not (folder / "data").is_dir():
        from judge.formats.polygon.package import read_polygon

        problem = read_polygon(folder, found)
    elif (folder / "data").is_dir() and not spec["judge"]:
        from judge.formats.icpc.package import read_icpc

        problem = read_icpc(spec, reader, found)
    else:
        from judge.formats.native.spec import read_problem

        problem = read_problem(spec, workspace, catalog, found)
    found = in_reading_order(found)
    refuse_if_any_error(found)
    return Loaded(problem, workspace, catalog, tuple(found))
