"""Sorting the files and folders that a user submits into solutions, by problem."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Diagnostic, Refusal, as_refusal
from judge.core.programs import Program, Submitted
from judge.core.results import RefusedSource
from judge.engine.engine import Engine
from judge.formats.gathering import check_links, gather, places_in
from judge.formats.loading import LoadedProblem
from judge.formats.outputs import output_submissions
from judge.formats.workspace import find_workspace
from judge.languages.catalog import load_catalog
from judge.services.lookup import load, problem_for, source_program


class SourceSorter:
    """Finds the solutions that each name stands for, and the problem that each of them solves.

    Call `add` with every name. `solutions` then has the programs, by path, for each problem's
    folder, which `load` reads. `refused` has the sources that could not be placed. One bad source
    does not stop the others.
    """

    def __init__(
        self, engine: Engine, problem: str | None, language: str | None, *, multi_file: bool
    ) -> None:
        self.solutions: dict[Path, dict[Path, Program]] = {}
        self.refused: list[RefusedSource] = []
        self.load = cache(partial(load, engine))
        self._engine = engine
        self._language = language
        self._multi_file = multi_file
        self._problem_near = cache(lambda near: problem_for(near, problem))

    def add(self, name: str) -> None:
        with self._refusing(named := Path(os.path.abspath(name))):
            if not source_program(name).is_folder:
                self._keep(Program(named, self._language), self._problem_of(named))
                return
            for path, place in places_in(named, self._solutions_at(named)).items():
                with self._refusing(path):
                    self._add_found(source_program(str(path), self._language), named, place)

    def _add_found(self, program: Program, named: Path, place: Submitted) -> None:
        """Adds a solution from the named folder. Unless it is the jury's, it keeps to its place."""
        # A problem that a student hands in is not the one to judge by.
        near = named.parent if program.path == named else named
        folder = self._problem_near(near) or self._problem_below(named, program.path)
        problem = self.load(folder).problem
        listed = (solution.program.path for solution in problem.authoring.solutions)
        if not (program.path.is_relative_to(problem.files.solutions) or program.path in listed):
            check_links(program.path, place)
            program = replace(program, submitted=place)
        self._keep(program, folder)

    def _keep(self, program: Program, problem: Path) -> None:
        self.solutions.setdefault(problem, {}).setdefault(program.path, program)

    def _problem_of(self, path: Path) -> Path:
        if (folder := self._problem_near(path.parent)) is None:
            fix = "add -p PROBLEM, or keep it under solutions/<problem>/"
            raise BadInput("cannot tell which problem this solves", fix, path)
        return folder

    def _problem_below(self, named: Path, path: Path) -> Path:
        """The problem of a source in a folder that spans several problems."""
        folder = self._problem_of(path)
        workspace = find_workspace(folder)
        if workspace.root and named in workspace.root.parents and workspace.config:
            cause = "this belongs to a workspace in the submitted folder, with its own judge.yaml"
            raise BadInput(cause, "add -p PROBLEM, or name that workspace itself", path)
        return folder

    def _solutions_at(self, path: Path) -> list[Path]:
        if self._multi_file:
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
