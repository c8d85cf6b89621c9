"""One problem's programs, each built once."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from judge.checkers.protocols import Helper
from judge.core.diagnostics import BadInput, JudgeError, Refusal, Status, error, warning
from judge.core.problem import Grading, Problem
from judge.core.programs import JuryProgram, Program
from judge.engine.engine import Engine
from judge.engine.handed_in import HandedIn
from judge.engine.trial import Jury, Trial
from judge.formats.archives import unpacked
from judge.formats.listing import files_below
from judge.formats.loading import Loaded
from judge.languages.builder import Builder
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.sandbox.runner import Runner
from judge.store.blobs import digest_of
from judge.store.cache import fingerprint

Built = Executable | HandedIn | CompileError | Refusal


class Builds:
    def __init__(self, engine: Engine, loaded: Loaded, sources: Sequence[Program] = ()) -> None:
        """The folders of the `sources` are hidden too: other people's work may lie there."""
        self.engine = engine
        self.problem = problem = loaded.problem
        self.catalog = loaded.catalog
        self.is_remote = bool(engine.settings.cluster) and not problem.output_only
        """Whether solutions are built and run on a cluster."""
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

    def prepared(self, program: Program) -> Built | None:
        return self._built.get((program, False))

    def once(self, runner: Runner, program: Program) -> Built:
        """A build that is not kept."""
        return self._try(runner, (program, False), keep=False)

    def language_of(self, program: Program) -> str | None:
        try:
            return None if self._is_handed_in(program) else self.catalog.language_of(program).id
        except Refusal:
            return None

    def identity_of(self, program: Program, *, jury: bool = False) -> str:
        """Changes with the program's files. Nothing, if they cannot be gathered."""
        try:
            if jury or not self._is_handed_in(program):
                return self.builder.stage(program, jury=jury).identity
            files = dict(files_below(program.path)) or {"": str(program.path)}
            return fingerprint(sorted((name, digest_of(path)) for name, path in files.items()))
        except (CompileError, Refusal):
            return ""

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

    def visualizer(self) -> Helper | None:
        """If pictures are wanted, and can be had."""
        if not (self.engine.settings.draws and self.problem.visualizer):
            return None
        try:
            return self.helper(self.problem.visualizer)
        except Refusal as refusal:
            path = self.problem.visualizer.program.path
            self.engine.emit(warning(f"there will be no pictures: {refusal}", file=path))
            return None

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

    def _is_handed_in(self, program: Program) -> bool:
        return self.problem.output_only and not self.catalog.by_ending(program.path.name)

    def _try(self, runner: Runner, job: tuple[Program, bool], *, keep: bool = True) -> Built:
        program, jury = job
        try:
            if not jury and self._is_handed_in(program):
                return HandedIn.at(unpacked(program.path, self.engine.cache), self.problem)
            return self.builder.build(runner, program, jury=jury, keep=keep)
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
