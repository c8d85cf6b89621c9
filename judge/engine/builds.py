"""One problem's programs, each built once."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from judge.checkers.protocols import Helper
from judge.core.diagnostics import JudgeError, Refusal
from judge.core.problem import Comparison, JuryProgram, Problem, Program
from judge.engine.engine import Engine
from judge.formats.loading import Loaded
from judge.languages.builder import Builder
from judge.languages.compiler import CompileError
from judge.languages.executable import Executable
from judge.languages.staging import read_source
from judge.sandbox.runner import Runner

Built = Executable | CompileError | Refusal


class Builds:
    def __init__(self, engine: Engine, loaded: Loaded, sources: Sequence[Program] = ()) -> None:
        """The folders of the `sources` are hidden too: other people's work may lie there."""
        self.engine = engine
        self.problem = problem = loaded.problem
        self.catalog = loaded.catalog
        self._built: dict[tuple[Program, bool], Built] = {}
        hidden = {*(program.path.parent for program in sources), *_test_places(problem)}
        if root := loaded.workspace.root:
            hidden |= {root, *(root / name for name in ("problems", "testdata", "solutions"))}
        self._builder = Builder(
            loaded.catalog,
            engine.cache,
            engine.tables,
            protected=[
                *(problem.folder, problem.testdata, problem.folder / problem.solutions_folder),
                *(program.path for program in problem.jury),
            ],
            hidden=list(hidden),
            time_scale=engine.settings.time_scale,
        )

    def prepare(self, *, jury: Iterable[Program] = (), solutions: Iterable[Program] = ()) -> None:
        """Builds in parallel. Failures are kept until their program is asked for."""
        wanted = [(program, True) for program in jury] + [(program, False) for program in solutions]
        jobs = [job for job in dict.fromkeys(wanted) if job not in self._built]
        self._built.update(zip(jobs, self.engine.stage("building", jobs, self._try), strict=True))

    def solution(self, program: Program) -> Built:
        self.prepare(solutions=[program])
        return self._built[program, False]

    def source_of(self, program: Program) -> bytes:
        """A solution as it was built, even if the user has edited it since."""
        built = self.solution(program)
        staged = Path(built.folder, built.source) if isinstance(built, Executable) else None
        return read_source(staged if staged and staged.exists() else program.path)

    def jury(self, program: Program) -> Executable:
        self.prepare(jury=[program])
        built = self._built[program, True]
        if isinstance(built, CompileError):
            raise JudgeError(f"this program does not compile:\n{built}", file=program.path)
        if isinstance(built, Refusal):
            raise built
        return built

    def helper(self, helper: JuryProgram) -> Helper:
        limits = self.engine.settings.jury_limits(self.problem)
        return Helper(self.jury(helper.program), helper.protocol, limits)

    def checker(self) -> Comparison | Helper:
        checker = self.problem.checker
        return checker if isinstance(checker, Comparison) else self.helper(checker)

    def _try(self, runner: Runner, job: tuple[Program, bool]) -> Built:
        try:
            return self._builder.build(runner, job[0], jury=job[1])
        except (CompileError, Refusal) as failure:
            return failure


def _test_places(problem: Problem) -> set[Path]:
    """The folders that tests are in, and the files that tests are links to."""
    folders = {case.input.rpartition(os.sep)[0] for case in problem.cases if not case.generation}
    places = set(map(Path, folders))
    for folder in filter(os.path.isdir, folders):
        with os.scandir(folder) as entries:
            places |= {Path(entry.path) for entry in entries if entry.is_symlink()}
    return places
