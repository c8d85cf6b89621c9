"""judge submit"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from judge.cli import options
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import load
from judge.cli.recording import Recorder
from judge.cli.sources import problem_for, source_program
from judge.core.diagnostics import BadInput, Diagnostic, Refusal
from judge.core.programs import Program
from judge.core.scoring import Skipping
from judge.engine.events import SourceRefused
from judge.engine.handed_in import output_sets
from judge.engine.submit import submit
from judge.formats.loading import Loaded
from judge.formats.workspace import find_workspace
from judge.languages.catalog import load_catalog


@click.command("submit", cls=JudgingCommand)
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=options.PATH)
@options.problem
@click.option("--multi-file", is_flag=True, help="Each folder named is one solution.")
@click.option("--resume", is_flag=True, help="Reuse the results of what has been judged already.")
@options.language
@options.limits
@options.cluster
@options.judging
@options.reports
def command(**given: Any) -> None:
    """Judge solutions on all tests, and record them.

    A folder stands for the sources in it. For a source under solutions/ID/ or problems/ID/, the
    problem is known.

    \b
    Examples:
      judge submit walls.cpp -p crack-free-walls
      judge submit class/ -p crack-free-walls --csv marks.csv --resume
    """
    Invocation(given, "groups").run(_submit)


def _submit(invocation: Invocation) -> None:
    if invocation.options["resume"] and invocation.options["fresh"]:
        raise BadInput("--resume reuses results, and --fresh reuses none", "leave one out")
    sorter = _Sorter(invocation)
    for name in invocation.options["sources"]:
        sorter.add(name)
    for folder, programs in sorter.programs.items():
        with invocation.reporting():
            loaded = sorter.loaded(folder)
            recorder = Recorder(invocation, loaded)
            submit(invocation.engine, loaded, list(programs), Skipping.AFTER_FAILURE, recorder)


class _Sorter:
    """Sorts the sources by problem. One that is refused does not stop the others."""

    def __init__(self, invocation: Invocation) -> None:
        self.programs: dict[Path, dict[Program, None]] = {}
        self.loaded = cache(lambda folder: load(invocation, folder))
        self._invocation = invocation
        self._given = invocation.options
        self._problem_near = cache(lambda near: problem_for(near, self._given))

    def add(self, name: str) -> None:
        with self._refusing(named := Path(os.path.abspath(name))):
            for path in self._solutions_at(source_program(name).path):
                with self._refusing(path):
                    self._add(source_program(str(path), self._given["language"]), named)

    def _add(self, program: Program, named: Path) -> None:
        """Sources that lie side by side in a named folder are not each other's modules, unless
        they are the problem's own."""
        if (folder := self._problem_near(program.path.parent)) is None:
            fix = "add -p PROBLEM, or keep it under solutions/<problem>/"
            raise BadInput("there is no telling which problem this solves", fix, program.path)
        if program.path.parent == named and not (
            named.is_relative_to(folder) or program.path.is_dir()
        ):
            program = replace(program, is_alone=True)
        self.programs.setdefault(folder, {})[program] = None

    def _solutions_at(self, path: Path) -> list[Path]:
        if not path.is_dir() or self._given["multi_file"]:
            return [path]
        from judge.formats.gathering import gather

        folder = self._problem_near(path)
        loaded: Loaded | None = self.loaded(folder) if folder else None
        if loaded and any(path == solution.program.path for solution in loaded.problem.solutions):
            return [path]
        if loaded and loaded.problem.output_only:
            return output_sets(path, loaded.problem)
        config, found = find_workspace(path).config, list[Diagnostic]()
        catalog = loaded.catalog if loaded else load_catalog(config, self._invocation.engine.yaml)
        paths = gather(path, catalog, found)
        self._invocation.emit_all(found)
        return paths

    @contextmanager
    def _refusing(self, path: Path) -> Iterator[None]:
        with self._invocation.reporting():
            try:
                yield
            except Refusal as refusal:
                self._invocation.emit(SourceRefused(path, str(refusal)))
                raise
