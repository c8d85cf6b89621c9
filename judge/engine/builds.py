"""One problem's programs, each built once."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from judge.checkers.protocols import Helper
from judge.core.diagnostics import BadInput, JudgeError, Refusal, Status, error
from judge.core.problem import Grading, Problem
from judge.core.programs import JuryProgram, Program
from judge.engine.engine import Engine
from judge.engine.handed_in import HandedIn
from judge.engine.trial import Jury, Trial
from judge.formats.archives import unpacked
from judge.formats.loading import Loaded
from judge.languages.builder import Builder
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.languages.staging import read_source
from judge.sandbox.runner import Runner

Built = Executable | HandedIn | CompileError | Refusal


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
        self.builder = Builder(
            loaded.catalog,
            engine.cache,
            engine.tables,
            protected=[
                *(problem.folder, problem.testdata, problem.folder / problem.solutions_folder),
                *(program.path for program in problem.jury),
            ],
            hidden=list(hidden),
            time_scale=engine.settings.time_scale,
            packaging=problem.packaging,
            home=problem.folder,
        )

    def prepare(self, *, jury: Iterable[Program] = (), solutions: Iterable[Program] = ()) -> None:
        """Builds in parallel. Failures are kept until their program is asked for."""
        jury = [*jury, *_graders(self.problem.grading)]
        wanted = [(program, True) for program in jury] + [(program, False) for program in solutions]
        jobs = [job for job in dict.fromkeys(wanted) if job not in self._built]
        self._built.update(zip(jobs, self.engine.stage("building", jobs, self._try), strict=True))

    def solution(self, program: Program) -> Built:
        self.prepare(solutions=[program])
        return self._built[program, False]

    def source_of(self, program: Program) -> bytes:
        """A solution as it was built, even if it has been edited since. Nothing for a folder."""
        built = self.solution(program)
        if program.path.is_dir() or isinstance(built, HandedIn):
            return b""
        staged = Path(built.folder, built.source) if isinstance(built, Executable) else None
        return read_source(staged if staged and staged.exists() else program.path)

    def jury(self, program: Program) -> Executable:
        self.prepare(jury=[program])
        built = self._built[program, True]
        if isinstance(built, CompileError):
            if re.search(r"testlib\.h\W+(No such file|file not found)", str(built)):
                fix = "put testlib.h beside it, or in an `include` folder of judge.yaml"
                raise BadInput("this program needs testlib.h, which is missing", fix, program.path)
            raise JudgeError(f"this program does not compile:\n{built}", file=program.path)
        if isinstance(built, Refusal):
            raise built
        assert isinstance(built, Executable)
        return built

    def helper(self, helper: JuryProgram) -> Helper:
        limits = self.engine.settings.jury_limits(self.problem)
        return Helper(self.jury(helper.program), helper.protocol, limits)

    def panel(self) -> Jury:
        problem = self.problem
        return Jury(
            problem.comparison,
            tuple(map(self.helper, problem.checkers)),
            self.helper(problem.interactor) if problem.interactor else None,
            self.helper(problem.static_validator) if problem.static_validator else None,
            problem.passes,
        )

    def trial(self, program: Program) -> Trial:
        """Refuses a solution that cannot be run."""
        built = self.solution(program)
        if isinstance(built, CompileError):
            cause = f"this does not compile:\n{built}"
            raise Refusal([error(cause, file=program.path, status=Status.FAILED)])
        if isinstance(built, Refusal):
            raise built
        if not isinstance(built, Executable):
            raise BadInput("this is not a program", file=program.path)
        limits = self.engine.settings.limits(self.problem, built.language.id)
        self.engine.check_stack(limits)
        writing = self.problem.packaging.file_writing
        return Trial.of(built, limits, self.panel(), file_writing=writing)

    def _try(self, runner: Runner, job: tuple[Program, bool]) -> Built:
        program, jury = job
        try:
            if (
                self.problem.output_only
                and not jury
                and not self.catalog.by_ending(program.path.name)
            ):
                return HandedIn.at(unpacked(program.path, self.engine.cache), self.problem)
            return self.builder.build(runner, program, jury=jury)
        except (CompileError, Refusal) as failure:
            return failure


def _graders(node: Grading | str | None) -> list[Program]:
    if not isinstance(node, Grading):
        return []
    return [*filter(None, [node.grader]), *(g for part in node.parts for g in _graders(part))]


def _test_places(problem: Problem) -> set[Path]:
    """The folders that tests are in, and the files that tests are links to."""
    stored = (case for case in problem.cases if not case.generation and case.input != os.devnull)
    folders = {case.input.rpartition(os.sep)[0] for case in stored}
    places = set(map(Path, folders))
    for folder in filter(os.path.isdir, folders):
        with os.scandir(folder) as entries:
            places |= {Path(entry.path) for entry in entries if entry.is_symlink()}
    return places
