"""Running jobs on this machine."""

from threading import Semaphore

from judge.checkers.protocols import JuryExecutable
from judge.core.diagnostics import Refusal
from judge.core.verdict import Verdict
from judge.engine.plan import JudgePlan, OutputPlan, Plan
from judge.engine.running.judging import QUICK_SECONDS, TestJudge
from judge.engine.running.output_only import judge_output_file
from judge.engine.scheduling.executor import Job, Reply
from judge.engine.scheduling.late_check import proves_syntax, without_syntax_check
from judge.engine.scheduling.submission import SubmissionState
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.languages.source import Source
from judge.sandbox.pool import Pool, WorkQueue
from judge.sandbox.runner import Runner

MAX_BATCH = 32


class _Progress:
    """What the local executor knows of one submission."""

    def __init__(self) -> None:
        self.built: Plan[Executable] | None = None
        self.judge: TestJudge | None = None
        self.quick_streak = 0


class LocalExecutor:
    """The `Executor` that uses this machine's runners.

    A solution that has not been built beforehand is built by its first job. That build is removed
    after its last job, because thousands of them would flood the cache.

    An engine's executors share its `slots`, so that several threads run no more jobs than one.
    With `queues_ahead`, more submissions have a job waiting, for a caller that is slow to give the
    next one because it must prepare its problem.
    """

    def __init__(self, pool: Pool, slots: Semaphore, *, queues_ahead: bool = False) -> None:
        self.size = pool.size
        self._most_jobs = 2 * self.size if queues_ahead and self.size > 1 else self.size
        self._queue = WorkQueue(pool, self._work, slots)
        self._progress: dict[SubmissionState, _Progress] = {}

    @property
    def has_room(self) -> bool:
        wanted = min(len(self._progress) + 1, self._most_jobs)
        return self._queue.unfinished < max(self.size, wanted)

    def admit(self, submission: SubmissionState) -> None:
        self._progress[submission] = _Progress()
        plan = submission.plan
        kept = submission.builder.kept(plan.solution) if isinstance(plan, JudgePlan) else None
        submission.is_built = bool(kept) or not isinstance(plan, JudgePlan)
        submission.warnings = kept.warnings if kept else ()

    def can_extend(self, submission: SubmissionState, indexes: list[int]) -> bool:
        """Batches grow while tests are quick, and shrink so that the runners finish together."""
        progress, tests = self._progress[submission], submission.tests
        most = min(MAX_BATCH, 2 * progress.quick_streak)
        if len(self._progress) < self.size:  # otherwise each has its own runner
            most = min(most, len(submission.to_do) // (2 * self.size))
        if len(indexes) >= most or progress.judge is None or submission.visualizer:
            return False
        return all(progress.judge.can_batch(tests[i]) for i in (indexes[0], submission.to_do[0]))

    def start(self, job: Job) -> None:
        self._queue.start(job)

    def wait(self) -> tuple[Job, Reply]:
        job, reply = self._queue.wait()
        progress = self._progress[job.submission]
        for result in reply if isinstance(reply, list) else ():
            is_quick = result.verdict is Verdict.AC and (result.cpu_time or 0) < QUICK_SECONDS
            progress.quick_streak = progress.quick_streak + 1 if is_quick else 0
        return job, reply

    def dismiss(self, submission: SubmissionState) -> None:
        progress = self._progress.pop(submission, None)
        if progress and isinstance(progress.built, JudgePlan):
            submission.builder.discard(progress.built.solution)

    def close(self) -> None:
        self._queue.close()
        for submission in list(self._progress):
            self.dismiss(submission)

    def _work(self, runner: Runner, job: Job) -> Reply:
        submission, progress = job.submission, self._progress[job.submission]
        assert submission.plan is not None

        def build(source: Source) -> Executable:
            return submission.builder.build(runner, source, keep=False)

        unchecked = None
        if not submission.is_built:
            unchecked = without_syntax_check(submission.plan, submission.tests)
        try:
            plan = progress.built = progress.built or (unchecked or submission.plan).map(build)
        except (CompileError, Refusal) as failure:
            return failure
        visualizer = None
        if job.visualizer:
            visualizer = JuryExecutable.of(job.visualizer.map(build), plan.jury.limits)
        if isinstance(plan, OutputPlan):
            return [judge_output_file(runner, plan, job.tests[0], visualizer)]
        known_outcomes = submission.earlier.outcomes if submission.earlier else None
        submission.warnings = plan.solution.warnings
        progress.judge = TestJudge(plan, visualizer, known_outcomes, submission.inspection)
        results = progress.judge.judge_batch(runner, job.tests)
        if unchecked and not proves_syntax(results[0]):
            assert isinstance(submission.plan, JudgePlan)
            try:
                submission.builder.discard(build(submission.plan.solution))
            except (CompileError, Refusal) as failure:
                return failure
        return results
