"""Sorting the files and folders that a user submits into solutions, by problem."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Diagnostic, Refusal, as_refusal
from judge.core.programs import Program
from judge.core.results import RefusedSource
from judge.engine.engine import Engine
from judge.formats.gathering import gather
from judge.formats.loading import LoadedProblem
from judge.formats.outputs import output_submissions
from judge.formats.workspace import find_workspace
from judge.languages.catalog import load_catalog
from judge.services.lookup import load, problem_for, source_program


class SourceSorter:
    """Finds the solutions that each name stands for, and the problem that each of them solves.

    Call `add` with every name. `solutions` then has the programs for each problem's folder, which
    `load` reads, and `refused` has the sources that could not be placed. One bad source does not
    stop the others.
    """

    def __init__(
        self, engine: Engine, problem: str | None, language: str | None, *, multi_file: bool
    ) -> None:
        self.solutions: dict[Path, dict[Program, None]] = {}
        self.refused: list[RefusedSource] = []
        self.load = cache(partial(load, engine))
        self._engine = engine
        self._language = language
        self._multi_file = multi_file
        self._problem_near = cache(lambda near: problem_for(near, problem))

    def add(self, name: str) -> None:
        with self._refusing(named := Path(os.path.abspath(name))):
            for path in self._solutions_at(source_program(name).path):
                with self._refusing(path):
                    self._place(source_program(str(path), self._language), named)

    def _place(self, program: Program, named: Path) -> None:
        if (folder := self._problem_near(program.path.parent)) is None:
            fix = "add -p PROBLEM, or keep it under solutions/<problem>/"
            raise BadInput("cannot tell which problem this solves", fix, program.path)
        # Sources side by side in a submitted folder may not import each other. The jury's may.
        if program.path.parent == named and not (named.is_relative_to(folder) or program.is_folder):
            program = replace(program, is_alone=True)
        self.solutions.setdefault(folder, {})[program] = None

    def _solutions_at(self, path: Path) -> list[Path]:
        if not path.is_dir() or self._multi_file:
            return [path]
        folder = self._problem_near(path)
        loaded: LoadedProblem | None = self.load(folder) if folder else None
        if loaded and any(path == own.program.path for own in loaded.problem.authoring.solutions):
            return [path]
        if loaded and loaded.problem.is_output_only:
            return output_submissions(path, loaded.problem)
        config, diagnostics = find_workspace(path).config, list[Diagnostic]()
        catalog = loaded.catalog if loaded else load_catalog(config, self._engine.yaml)
        paths = gather(path, catalog, diagnostics)
        for diagnostic in diagnostics:
            self._engine.emit(diagnostic)
        return paths

    @contextmanager
    def _refusing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (Refusal, OSError) as failure:
            self.refused.append(RefusedSource(path, as_refusal(failure).diagnostics))
