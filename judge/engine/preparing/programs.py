"""One problem's programs: reading them, building them, and making plans of them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path

from msgspec.structs import replace

from judge.cache.cache import disk_usage
from judge.checkers.protocols import JuryExecutable
from judge.core.diagnostics import BadInput, JudgeError, Refusal, Status, error
from judge.core.limits import KILL_FACTOR
from judge.core.paths import is_within, upwards_from
from judge.core.problem import NOWHERE, Problem
from judge.core.programs import JuryProgram, Program
from judge.engine.engine import Engine
from judge.engine.plan import JudgePlan, JuryPlan
from judge.engine.preparing.keys import ResultKey
from judge.languages.gathering.search import Scope
from judge.languages.gathering.staging import StagedFiles
from judge.languages.language import CompileError, Language, MissingToolchain
from judge.languages.origins import with_origins
from judge.languages.running.executable import Executable
from judge.languages.source import SourceReader, StagedSource
from judge.sandbox.runner import Runner
from judge.workspace.finding import holds_problems, is_jurys
from judge.workspace.loading import LoadedProblem


class ProblemPrograms:
    """Takes a problem's programs, and the solutions submitted to it, from `Program` to plan.

    `build_all` builds some in parallel, and keeps each failure until that program is asked for.
    Those, and all of the jury's, are read only once, so an edit cannot change them half way.

    No program can read the problem's files, the `hidden` paths, or the folders of the `solutions`,
    where other people's work may lie. Call `close` at the end.
    """

    def __init__(
        self,
        engine: Engine,
        loaded: LoadedProblem,
        solutions: Sequence[Program] = (),
        hidden: Iterable[Path] = (),
    ) -> None:
        self._engine = engine
        self._problem = problem = loaded.problem
        self._catalog = loaded.catalog
        self._sources: dict[tuple[Program, bool], StagedSource] = {}
        self._kept: dict[tuple[Program, bool], StagedSource] = {}
        self._to_release: list[StagedSource] = []
        self._failures: dict[tuple[Program, bool], CompileError | Refusal] = {}
        protected = [engine.cache.root, *_protected_paths(problem)]
        on_disk = [program for program in solutions if program.text is None]
        submissions = {
            os.path.realpath(p.submitted.folder if p.submitted else p.path) for p in on_disk
        }
        test_files = cache(lambda: _test_files(problem))
        scope = Scope(
            headers=problem.policy.build_rules.headers,
            include=loaded.catalog.include,
            protected=frozenset(map(os.path.realpath, protected)),
            submissions=frozenset(submissions),
            above_submissions=frozenset(up for one in submissions for up in upwards_from(one)),
            is_jurys=is_jurys,
            holds_problems=holds_problems,
            is_test=lambda path: path in test_files(),
            generated=dict(problem.policy.build_rules.generated_headers),
        )
        self._reader = SourceReader(
            loaded.catalog,
            problem.policy.build_rules,
            problem.files.folder,
            scope,
            engine.settings.time_scale,
            tuple(solution.program for solution in problem.authoring.solutions),
        )
        hidden = {*hidden, *protected, *_test_places(problem), *loaded.workspace.folders}
        hidden |= {program.path.parent for program in on_disk}
        hidden |= {program.submitted.folder for program in on_disk if program.submitted}
        self.builder = engine.builders.get(loaded.catalog, hidden)
        self.keys = ResultKey(engine, self.builder.toolchains)
        self.jury_limits = engine.settings.jury_limits(problem)

    def close(self) -> None:
        """Removes the builds that the cache had no room for."""
        while self._to_release:
            self.builder.release(self._to_release.pop())

    def temporary_bytes(self) -> int:
        """The size of the builds that `close` will remove."""
        folders = (Path(self.executable(source).folder) for source in self._kept.values())
        return sum(map(disk_usage, filter(self._engine.cache.is_temporary, folders)))

    def build_all(self, *, jury: Iterable[Program] = (), solutions: Iterable[Program] = ()) -> None:
        """Builds the programs in parallel, and keeps the builds."""
        wanted = [(program, True) for program in jury]
        wanted += [(program, False) for program in solutions if not self.is_output_files(program)]
        jobs = [job for job in dict.fromkeys(wanted) if not self._was_tried(job)]
        self._engine.map("building", jobs, self._try_to_build)

    def source(self, program: Program, *, is_jury: bool = False) -> StagedSource:
        """The program's source. Raises CompileError or BadInput if it cannot be gathered."""
        if source := self._sources.get((program, is_jury)):
            return source
        source = self._reader.read(program, is_jury=is_jury)
        settings, language = self._engine.settings, source.language
        if not is_jury and (pypy := self._reader.preferred_pypy(program, language)):
            from judge.languages.pypy import choose_python  # 3 ms

            path = None if self.is_copy(program) else program.path
            language, reason = choose_python(source, path, pypy, self.builder.toolchains)
            if reason:
                self._engine.note_once(reason)
        if settings.packages is not None:
            language = replace(language, packages=settings.packages)
        if settings.allow_processes and not is_jury:
            language = replace(language, processes=True)
        if language is not source.language:
            source = StagedSource.of(source.name, language, source.files, is_jury=is_jury)
        origins = self._shown_origins(program, source.files)
        source = replace(source, files=replace(source.files, origins=origins))
        if is_jury:
            self._sources[program, True] = source
        return source

    def jury_source(self, program: Program) -> StagedSource:
        try:
            with _naming(program):
                return self.source(program, is_jury=True)
        except CompileError as failure:
            raise _jury_failure(program, failure) from None

    def jury_executable(self, program: Program) -> Executable:
        """One of the jury's programs, built. A failure to compile it is a judge error."""
        try:
            with _naming(program):
                return self._built(program, is_jury=True)
        except CompileError as failure:
            raise _jury_failure(program, failure) from None

    def language_that_builds(self, program: Program, *, is_jury: bool) -> Language:
        """The program's language or, if it takes another variant to compile it, that one."""
        language = self.source(program, is_jury=is_jury).language
        if language.alternatives:
            with suppress(CompileError, Refusal):
                return self._built(program, is_jury=is_jury).language
        return language

    def ready(self, declared: JuryProgram[Program]) -> JuryExecutable:
        """One of the jury's programs, built and ready to be called by its protocol."""
        return JuryExecutable.of(declared.map(self.jury_executable), self.jury_limits)

    def built_jury(self) -> JuryPlan[Executable]:
        return self._declared_jury.map(self.jury_executable)

    def check_jury(self) -> None:
        """Refuses a jury that cannot judge. A cluster's workers find out whether it compiles."""
        is_remote = self._engine.is_remote(self._problem)
        self._declared_jury.map(self.jury_source if is_remote else self.jury_executable)

    def check_sources(self) -> None:
        """Refuses if the files of any jury program cannot be read, such as for a link."""
        for program in self._problem.jury_programs:
            with suppress(MissingToolchain):  # whoever needs the program decides about that
                self.jury_source(program)

    def paths_needed(self) -> set[str]:
        """Each path at which the problem's own programs find a file, or look for one."""
        problem, authoring = self._problem, self._problem.authoring
        jury = [*problem.jury_programs, *problem.scoring.scorers]
        jury += [authoring.visualizer.program] if authoring.visualizer else []
        references = (authoring.reference, *(case.reference for case in problem.tests.values()))
        solutions = [*(one.program for one in authoring.solutions), *filter(None, references)]
        roles = {(one, True) for one in jury} | {(one, False) for one in solutions}
        needed = (self._reader.paths_needed(one, is_jury=is_jury) for one, is_jury in roles)
        return set().union(*needed)

    @cached_property
    def jury(self) -> JuryPlan[StagedSource]:
        return self._declared_jury.map(self.jury_source)

    def plan(self, program: Program, kill_factor: float = KILL_FACTOR) -> JudgePlan[StagedSource]:
        """The plan for judging a solution. Raises CompileError or BadInput if there can be none."""
        if failure := self._failures.get((program, False)):
            raise failure.with_traceback(None)
        is_local = not self._engine.is_remote(self._problem)
        if is_local:
            self._check_toolchain(program, is_jury=False)
        source = self.source(program)
        limits = self._engine.settings.limits(self._problem, source.language.id)
        if is_local:
            self._engine.warn_of_small_stack(limits)
        return JudgePlan(source, limits, self.jury, self._problem.policy.file_writing, kill_factor)

    def built_plan(self, program: Program) -> JudgePlan[Executable]:
        """The solution's plan, built on this machine. Raises CompileError or Refusal."""
        self._built(program, is_jury=False)
        self.built_jury()
        return self.plan(program).map(self.executable)

    def reference_plan(
        self, needed_for: str, status: Status, reference: Program | None = None
    ) -> JudgePlan[StagedSource]:
        """The plan by which a reference, or else the problem's, writes answers. It has been built.

        It is the plan that `submit` would use, but with the jury's generous limits. If the
        reference does not compile, the refusal has this status.
        """
        reference = reference or self._problem.authoring.reference
        assert reference is not None
        if self.is_output_files(reference):
            raise BadInput("the reference must be a program", file=reference.path)
        try:
            with _naming(reference):
                self._built(reference, is_jury=False)
        except CompileError as failure:
            cause = f"the reference, which {needed_for} needs, does not compile:\n{failure}"
            raise Refusal([error(cause, file=reference.path, status=status)]) from None
        self.built_jury()
        limits = self._engine.settings.reference_limits(self._problem)
        return replace(self.plan(reference), limits=limits)

    def executable(self, source: StagedSource) -> Executable:
        """The build of a source that has been built and kept. Its messages name the originals."""
        built = self.builder.kept(source)
        assert built is not None
        origins = source.files.origins
        warnings = tuple(with_origins(line, origins) for line in built.warnings)
        return replace(built, origins=origins, warnings=warnings)

    def shown_failure(self, program: Program, message: str, *, is_jury: bool = False) -> str:
        """The message of a build that failed here, with the paths of the original files."""
        source = self._sources.get((program, is_jury))
        return with_origins(message, source.files.origins) if source else message

    def is_copy(self, program: Program) -> bool:
        """Whether the program is in memory or in the cache, as one that was handed in is."""
        return program.text is not None or program.path.is_relative_to(self._engine.cache.root)

    def is_output_files(self, program: Program) -> bool:
        """Whether a submission is the outputs themselves, and not a program that prints them."""
        return self._problem.is_output_only and not self._catalog.by_ending(program.path.name)

    def language_of(self, program: Program) -> str | None:
        with suppress(Refusal):
            return None if self.is_output_files(program) else self._catalog.language_of(program).id
        return None

    @property
    def _declared_jury(self) -> JuryPlan[Program]:
        problem = self._problem
        if problem.checking.needs_interactor and not problem.task.interactor:
            cause = f"{problem.id} is interactive, and has no interactor to judge a solution"
            fix = (
                "add an `interactor` here, give `judge test` --interactor or --tool, "
                "or play the jury yourself with `judge run`"
            )
            raise BadInput(cause, fix, problem.files.spec)
        return JuryPlan(problem.task, problem.checking, self.jury_limits)

    def _built(self, program: Program, *, is_jury: bool) -> Executable:
        job = (program, is_jury)
        if not self._was_tried(job):
            self._engine.map("building", [job], self._try_to_build)
        failure = self._failures.get(job)
        if isinstance(failure, CompileError):
            raise CompileError(self.shown_failure(program, str(failure), is_jury=is_jury))
        if failure:
            raise failure.with_traceback(None)
        return self.executable(self._kept[job])

    def _shown_origins(self, program: Program, files: StagedFiles) -> dict[str, str]:
        """The origins that messages may name. A copy's author must not learn even a grader's."""
        cache = str(self._engine.cache.root)
        origins = () if self.is_copy(program) else files.origins.items()
        return {name: path for name, path in origins if not is_within(path, cache)}

    def _was_tried(self, job: tuple[Program, bool]) -> bool:
        return job in self._failures or job in self._kept

    def _try_to_build(self, runner: Runner, job: tuple[Program, bool]) -> None:
        program, is_jury = job
        try:
            self._check_toolchain(program, is_jury=is_jury)
            self._sources[job] = self.source(program, is_jury=is_jury)
            self.builder.build(runner, source := self._sources[job])
            self._kept[job] = source
            self._to_release.append(source)
        except (CompileError, Refusal) as failure:
            self._failures[job] = failure

    def _check_toolchain(self, program: Program, *, is_jury: bool) -> None:
        """Raises MissingToolchain. That is reported in preference to any fault in the source."""
        if (program, is_jury) not in self._sources:
            self.builder.toolchains.find(self._catalog.language_of(program, jury=is_jury))


@contextmanager
def _naming(program: Program) -> Iterator[None]:
    """Makes the refusal for a missing toolchain name the program that needs it."""
    try:
        yield
    except MissingToolchain as missing:
        (cause,) = missing.diagnostics
        raise MissingToolchain(cause.message, cause.fix, cause.file or program.path) from None


def _jury_failure(program: Program, failure: CompileError) -> Refusal:
    if re.search(r"testlib\.h\W+(No such file|file not found)", str(failure)):
        fix = (
            "put testlib.h beside it, beside problem.yaml, or in judge.yaml's `include` folder: "
            "curl -O https://raw.githubusercontent.com/MikeMirzayanov/testlib/master/testlib.h"
        )
        return BadInput("this program needs testlib.h, which is missing", fix, program.path)
    return JudgeError(f"this program does not compile:\n{failure}", file=program.path)


def _protected_paths(problem: Problem) -> list[Path]:
    """The problem's own files, which no submission's build may take."""
    files = problem.files
    jury = (program.path for program in problem.jury_programs if program.text is None)
    return [
        path for path in (files.folder, files.testdata, files.solutions, *jury) if path != NOWHERE
    ]


def _test_files(problem: Problem) -> set[str]:
    """The real paths of the inputs and answers, with those of tests that were not chosen."""
    cases = (*problem.tests.values(), *problem.whole.tests.values())
    paths = {path for case in cases for path in (case.input_file, case.answer_file) if path}
    return set(map(os.path.realpath, paths))


def _test_places(problem: Problem) -> set[Path]:
    """The folders that tests are in, and the files that tests are links to."""
    stored = (case.input_file for case in problem.tests.values() if not case.generation)
    folders = {path.rpartition(os.sep)[0] for path in stored if path and path != os.devnull}
    places = set(map(Path, folders))
    for folder in filter(os.path.isdir, folders):
        with os.scandir(folder) as entries:
            places |= {Path(entry.path) for entry in entries if entry.is_symlink()}
    return places
