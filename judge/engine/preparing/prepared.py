"""A problem that is ready to judge: making its tests, and taking solutions through to results."""

from collections.abc import Callable, Generator, Iterable, Sequence, Sized
from contextlib import closing
from enum import Enum, auto
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from judge.cache.cache import fingerprint
from judge.core.diagnostics import JudgeError, Refusal, Status, refuse_if_any_error, warning
from judge.core.limits import KILL_FACTOR
from judge.core.problem import Problem, ScoreNode
from judge.core.programs import Generation, JuryProgram, Program
from judge.core.results import Baseline, Outcome, SubmissionResult, TestResult
from judge.core.run import Output
from judge.core.scoring import GroupScore, Scorecard, Skipping, first_failure
from judge.core.tasks import deciding_programs
from judge.core.verdict import Verdict
from judge.disk.atomic import unique_name
from judge.disk.files import remove
from judge.engine.engine import Engine
from judge.engine.events import StageStarted
from judge.engine.handle import Handle, as_finished, in_order
from judge.engine.plan import JudgePlan, OutputPlan, Plan, PreparedTest, TestingTool
from judge.engine.preparing.copies import (
    inspection_for,
    refresh_copies,
    with_cached_files,
    write_copies,
    write_input_copies,
)
from judge.engine.preparing.programs import ProblemPrograms
from judge.engine.preparing.result_paths import with_original_paths
from judge.engine.preparing.tests import TestMaker, hash_mismatches
from judge.engine.preparing.totals import ask_scorer, with_total
from judge.engine.running.checking import check_output
from judge.engine.running.solution import run_solution
from judge.engine.scheduling.scheduler import ProblemUnfit
from judge.engine.scheduling.submission import EarlierResults, Submission
from judge.formats.archives import content_folder, is_archive, unpack
from judge.languages.language import CompileError
from judge.languages.source import StagedSource
from judge.sandbox.runner import Runner
from judge.workspace.loading import LoadedProblem
from judge.workspace.output_files import optional_outputs, output_files, stray_file_warnings

if TYPE_CHECKING:
    from judge.engine.preparing.answers import AnswerComparer
    from judge.engine.preparing.drift import LockCheck
    from judge.engine.preparing.validation import Validation

MAX_KEPT_BUILDS = 16
"""Up to this many submitted solutions are built beforehand, and their builds kept in the cache."""


class TestData(Enum):
    """How far a problem's tests are made and checked when it is prepared."""

    TRUSTED = auto()
    """The tests are made. A stored one that differs from the lock is a warning."""
    LOCKED = auto()
    """The tests are made, and every locked one must be there unchanged, as marks depend on them."""
    VALIDATED = auto()
    """The tests are made and validated. How they differ from the lock is for the caller to say."""
    FOR_LOCKING = auto()
    """The tests are made and validated, but the lock is not read and no copy is replaced."""
    NONE = auto()
    """No test is made, because the caller has other inputs to try."""


_UNVALIDATED = (TestData.TRUSTED, TestData.LOCKED)


class LockMismatch(Refusal):
    """A refusal to judge, because a test that is in the lock is missing or has changed."""


class PreparedProblem:
    """A problem whose time limit is known, whose jury is built and whose tests are made.

    Get one from `prepare`, in a `with` block. `submit` starts on one solution and gives its handle,
    and `judge` does that for many. Nothing is kept of a solution once its result has been given.

    Commands that run programs themselves, as `stress` does, take their plans from `programs`.
    """

    def __init__(
        self,
        engine: Engine,
        loaded: LoadedProblem,
        solutions: Sequence[Program],
        data: TestData,
        hidden: Iterable[Path] = (),
    ) -> None:
        self.engine = engine
        self.loaded = loaded
        self.problem = loaded.problem
        self.programs = ProblemPrograms(engine, loaded, solutions, hidden)
        self.maker = TestMaker(engine, self.problem, self.programs, lambda: self._scratch)
        self.lock_check: LockCheck | None = None
        """How the tests compare with the lock, if there is one and it had to be read."""
        try:
            self._build_beforehand(solutions, data)
            self.tests = self._make_tests(data)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Removes the temporary builds, and the tests and outputs from memory or an archive."""
        self.programs.close()
        if "_scratch" in vars(self):
            self.engine.cache.discard(self._scratch)

    @cached_property
    def validation(self) -> "Validation":
        from judge.engine.preparing.validation import Validation  # 0.5 ms

        return Validation(self.engine, self.problem, self.programs)

    @cached_property
    def answers(self) -> "AnswerComparer":
        from judge.engine.preparing.answers import AnswerComparer  # 1 ms, for generated tests only

        return AnswerComparer(self.engine, self.problem, self.programs, self.maker)

    def submit(
        self,
        program: Program,
        skipping: Skipping = Skipping.AFTER_FAILURE,
        *,
        priority: int = 0,
        is_own: bool = False,
        tool: Generation | None = None,
    ) -> Handle:
        """Starts judging a solution, and returns at once. Any thread may call it.

        A lower `priority` goes first. The jury's own solutions reuse earlier results, and run as
        far as their expectations need. With `tool`, a contest's testing tool decides each test.
        """
        submission = self._submission(program, skipping, priority, is_own, tool)
        executor = self.engine.executor_for(self.problem)
        handle = Handle(submission, executor, self._result, self.as_shown)
        handle.resources.callback(self.release, submission.plan)
        try:
            if not submission.failure:
                executor.submit(submission)
        except Refusal as refusal:
            submission.fail(refusal)
            submission.end()
        return handle

    def judge(
        self, solutions: Iterable[Program], skipping: Skipping = Skipping.AFTER_FAILURE
    ) -> Generator[SubmissionResult, None, None]:
        """The result of each solution, in order. Solutions are taken only as they are needed."""
        return self._in_order(
            self.judge_unordered(solutions, partial(self.submit, skipping=skipping))
        )

    def judge_own(self, solutions: Sequence[Program]) -> Generator[SubmissionResult, None, None]:
        """The results of the jury's own solutions, in order."""
        submit = partial(self.submit, skipping=Skipping.AFTER_TLE, is_own=True)
        return self._in_order(self.judge_unordered(solutions, submit))

    def judge_unordered(
        self, solutions: Iterable[Program], submit: Callable[[Program], Handle]
    ) -> Generator[tuple[int, Handle, SubmissionResult], None, None]:
        """Submits each solution, and gives its position, handle and result once it is done."""
        self.programs.check_jury()
        count = len(solutions) * len(self.tests) if isinstance(solutions, Sized) else None
        self.engine.emit(StageStarted("judging", count))
        with closing(as_finished(self.engine, enumerate(map(submit, solutions)))) as finished:
            for number, handle in finished:
                assert handle is not None
                if isinstance((result := handle.result()).refusal, ProblemUnfit):
                    raise result.refusal
                yield number, handle, result

    def as_shown(
        self, result: SubmissionResult, plan: Plan[StagedSource] | None
    ) -> SubmissionResult:
        """A result with paths that open from here. The author of a copy must not learn them."""
        if result.refusal or self.programs.is_copy(result.program):
            return result
        if plan is None:
            message = self.programs.shown_failure(result.program, result.message)
            return replace(result, message=message)
        return with_original_paths(result, plan, self.visualizer)

    def check_output(self, runner: Runner, test: PreparedTest, output: Output) -> Outcome:
        """What the problem's checker or comparison says of an output."""
        return check_output(runner, self.programs.built_jury(), test, output)

    def output_of(self, runner: Runner, program: Program, test: PreparedTest) -> Output:
        """What a solution prints on a test, or its file for it. It lasts until the next run."""
        if isinstance(plan := self.plan(program), OutputPlan):
            return Output.of_file(plan.files[test.name])
        return run_solution(runner, self.programs.built_plan(program), test).stdout

    def plan(self, program: Program, kill_factor: float = KILL_FACTOR) -> Plan[StagedSource]:
        """The plan for a program or for output files. Raises CompileError or BadInput."""
        if not self.programs.is_output_files(program):
            return self.programs.plan(program, kill_factor)
        path, folder = program.path, None
        is_packed = is_archive(path.name) and not program.is_folder
        if is_packed or program.text is not None:
            folder = self._scratch / unique_name()
            if is_packed:
                unpack(path, folder, program.text)
                path = content_folder(folder)
            else:
                folder.mkdir()
                path = folder / path.name
                path.write_bytes(program.text or b"")
        limits = self.engine.settings.limits(self.problem)
        files, optional = output_files(path, self.problem), optional_outputs(self.problem)
        warnings = stray_file_warnings(path, self.problem, files)
        return OutputPlan(files, limits, self.programs.jury, folder, optional, warnings)

    def release(self, plan: Plan[StagedSource] | None) -> None:
        """Removes a plan's temporary files now, and not only when the problem is closed."""
        if isinstance(plan, OutputPlan) and plan.folder:
            remove(plan.folder)

    def submission_key(self, program: Program, plan: Plan[StagedSource], skipping: Skipping) -> str:
        """The key under which a whole submission's result may be reused."""
        facts = (str(program.path), self._skipping(skipping))
        return fingerprint(self.programs.keys.of_plan(plan), self._scoring_key, facts)

    def earlier_results(self, plan: JudgePlan[StagedSource]) -> EarlierResults:
        keys, remembered = self.programs.keys, self.engine.remembered
        return EarlierResults(
            remembered(fingerprint("results", keys.of_plan(plan)), TestResult),
            remembered(fingerprint("outcomes", keys.of_jury(plan.jury)), Outcome),
        )

    @cached_property
    def baselines(self) -> dict[str, Baseline]:
        """What each test's raw score is compared with, if the problem has an objective."""
        if not self.problem.objective:
            return {}
        from judge.engine.preparing.baselines import read_baselines  # 3 ms, with SQLite

        return read_baselines(self.loaded, self.programs.jury, self.tests)

    @cached_property
    def visualizer(self) -> JuryProgram[StagedSource] | None:
        """The problem's visualizer, if pictures are wanted and it can be used."""
        declared = self.problem.authoring.visualizer
        if not (declared and self.engine.settings.draws):
            return None
        try:
            if not self.engine.is_remote(self.problem):
                self.programs.jury_executable(declared.program)
            return declared.map(self.programs.jury_source)
        except Refusal as refusal:
            cause = f"there will be no pictures: {refusal}"
            self.engine.emit(warning(cause, file=declared.program.path))
            return None

    def _build_beforehand(self, solutions: Sequence[Program], data: TestData) -> None:
        problem, authoring = self.problem, self.problem.authoring
        jury = [*problem.scoring.scorers, *([] if data is TestData.NONE else problem.generators)]
        if data not in _UNVALIDATED:
            jury += [validator.program for validator in authoring.validators]
        if self.engine.is_remote(problem):
            self.programs.build_all(jury=jury)
            return
        if not self.engine.cache.has_room:
            solutions = []
        elif len(solutions) > MAX_KEPT_BUILDS:
            own = {solution.program for solution in authoring.solutions}
            solutions = [program for program in solutions if program in own]
        jury += deciding_programs(problem.task, problem.checking)
        self.programs.build_all(jury=jury, solutions=solutions)

    def _make_tests(self, data: TestData) -> list[PreparedTest]:
        if data is TestData.NONE:
            return []
        problem, is_trusted = self.problem, data in _UNVALIDATED
        inputs = self.maker.inputs()
        try:
            if not is_trusted:
                self.validation.check_inputs(inputs)
                for diagnostic in self.validation.run_jury_tests(self.maker):
                    self.engine.emit(diagnostic)
            status = Status.JUDGE_ERROR if is_trusted else Status.FAILED
            tests = self.maker.with_answers(inputs, status)
        except Refusal:  # which names an input that the user will want to open
            write_input_copies(problem, inputs)
            raise
        if data is not TestData.FOR_LOCKING:
            tests = self._as_locked(tests, data)
        refuse_if_any_error(hash_mismatches(problem, tests))
        return tests

    def _as_locked(self, tests: list[PreparedTest], data: TestData) -> list[PreparedTest]:
        """The tests with their locked answers, wherever the reference's differ harmlessly."""
        problem, copies, is_trusted = self.problem, tests, data in _UNVALIDATED
        if (
            is_trusted
            and not (problem.is_whole and problem.files.lock)
            and all(test.case.is_stored for test in tests)
        ):
            return tests
        # 3 ms, which stored tests are spared
        from judge.engine.preparing.drift import LockCheck
        from judge.workspace.lockfile import read_lock

        if lock := read_lock(problem.files.lock):
            check = self.lock_check = LockCheck(problem, lock, tests, self.answers)
            if is_trusted:
                self._insist_on_lock(check, data)
            tests, copies = check.tests, check.copies()
        if is_trusted:
            write_copies(problem, copies)
        else:
            refresh_copies(self.engine, problem, copies)
        return tests

    def _insist_on_lock(self, check: "LockCheck", data: TestData) -> None:
        if not check.may_judge:
            raise LockMismatch([*check.changed_tests(), *check.answer_drift()])
        differences = list(check.changed_tests())
        if differences and data is TestData.LOCKED:
            raise LockMismatch(differences)
        for one in differences:
            self.engine.emit(warning(f"{one.message}, so verdicts may be wrong", one.fix, one.file))

    def _submission(
        self,
        program: Program,
        skipping: Skipping,
        priority: int,
        is_own: bool,
        tool: Generation | None,
    ) -> Submission:
        """A submission for an executor. One whose solution cannot be run has ended already."""
        authoring, kill_factor = self.problem.authoring, KILL_FACTOR
        if is_own:
            own = (solution for solution in authoring.solutions if solution.program == program)
            if any(solution.expectation.needs_every_test for solution in own):
                skipping = Skipping.NEVER
            if authoring.timing:  # a slow solution must run long enough to show its margin
                kill_factor = max(kill_factor, authoring.timing.margin)
        scorecard = Scorecard(self.problem, self._skipping(skipping))
        submission = Submission(program, self.tests, scorecard, self.programs.builder, priority)
        submission.visualizer = self.visualizer
        if not is_own:  # those results are remembered, and so must not depend on the options
            submission.inspection = inspection_for(self.engine)
        try:
            self.programs.check_jury()  # or a checker that does not compile would pass for a CE
            submission.plan = plan = self.plan(program, kill_factor)
        except (CompileError, Refusal) as failure:
            submission.fail(failure)
            submission.end()
            return submission
        if tool and isinstance(plan, JudgePlan):
            self.programs.jury_executable(tool.generator)
            program_of_tool = self.programs.jury_source(tool.generator)
            submission.plan = replace(plan, tool=TestingTool(program_of_tool, tool.args))
        # A worker's toolchains are not part of any key, so its results are not reused.
        if is_own and isinstance(plan, JudgePlan) and not self.engine.is_remote(self.problem):
            submission.earlier = self.earlier_results(plan)
        return submission

    def _result(self, submission: Submission) -> SubmissionResult:
        problem, program, failure = self._located, submission.program, submission.failure
        plan = submission.plan
        if isinstance(plan, JudgePlan):
            language: str | None = plan.solution.language.id
        else:
            language = self.programs.language_of(program)
        limits = self.engine.settings.limits(problem, language)
        groups = (Scorecard(problem, Skipping.NEVER) if failure else submission.scorecard).groups()
        verdict = first_failure(group.verdict for group in groups)
        result = SubmissionResult(
            problem, program, language, limits, verdict, None, groups, baselines=self.baselines
        )
        if failure is None:
            warnings = plan.warnings if isinstance(plan, OutputPlan) else submission.warnings
            return with_total(replace(result, warnings=warnings), self._ask_scorer)
        if isinstance(failure, CompileError):
            score = 0.0 if problem.scoring.is_scored else None
            return replace(result, verdict=Verdict.CE, score=score, message=str(failure))
        verdict = Verdict.JE if isinstance(failure, JudgeError) else Verdict.SKIPPED
        return replace(result, verdict=verdict, message=str(failure), refusal=failure)

    def rescored(self, result: SubmissionResult, tests: Iterable[TestResult]) -> SubmissionResult:
        """The result that the submission would have had with these results on its tests."""
        scorecard = Scorecard(self.problem, Skipping.NEVER)
        for test in tests:
            scorecard.record(test)
        groups = scorecard.groups()
        verdict = first_failure(group.verdict for group in groups)
        return with_total(replace(result, verdict=verdict, groups=groups), self._ask_scorer)

    def _ask_scorer(self, node: ScoreNode, parts: list[GroupScore]) -> GroupScore:
        assert node.scorer is not None
        scorer = self.programs.ready(JuryProgram(node.scorer))
        with self.engine.pool.runner() as runner:
            return ask_scorer(runner, scorer, node, parts)

    def _skipping(self, usual: Skipping) -> Skipping:
        return Skipping.NEVER if self.engine.settings.skip_nothing else usual

    @cached_property
    def _located(self) -> Problem:
        return with_cached_files(self.problem, self.tests)

    @cached_property
    def _scoring_key(self) -> str:
        scorers = list(map(self.programs.jury_source, self.problem.scoring.scorers))
        return self.programs.keys.of_scoring(self.problem, self.tests, scorers)

    @cached_property
    def _scratch(self) -> Path:
        folder = self.engine.cache.temporary()
        folder.mkdir()
        return folder

    @staticmethod
    def _in_order(
        finished: Generator[tuple[int, Handle, SubmissionResult], None, None],
    ) -> Generator[SubmissionResult, None, None]:
        with closing(finished):
            yield from in_order((number, result) for number, _, result in finished)
