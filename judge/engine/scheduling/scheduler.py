"""Deciding which test of which submission runs next."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from judge.core.diagnostics import Refusal
from judge.core.results import TestResult
from judge.engine.events import Listener, StepsDone, TestJudged
from judge.engine.scheduling.executor import Executor, Job, Reply
from judge.engine.scheduling.submission import SubmissionState


class Scheduler:
    """Keeps an executor busy with the tests of a stream of submissions.

    Submissions are taken from the stream only as they are needed, so it may be of any length.
    While there are plenty, each has one job at a time, so that no test is run that an earlier
    failure makes needless. Towards the end, the remaining ones share all the runners.

    All of this happens in the thread that iterates over `run`, and no job starts while that is
    busy with something else.
    """

    def __init__(
        self, executor: Executor, submissions: Iterable[SubmissionState], emit: Listener
    ) -> None:
        self._executor = executor
        self._emit = emit
        self._stream = iter(submissions)
        self._upcoming: deque[SubmissionState] = deque()
        self._active: list[SubmissionState] = []

    def run(self) -> Iterator[SubmissionState]:
        """Gives each submission as soon as it is finished, which need not be in order."""
        while True:
            while self._executor.has_room and (job := self._next_job()):
                job.submission.running_jobs += 1
                self._executor.start(job)
            if finished := [one for one in self._active if not (one.to_do or one.running_jobs)]:
                yield from map(self._finish, finished)
            elif any(submission.running_jobs for submission in self._active):
                self._take_reply(*self._executor.wait())
            else:
                return

    def _next_job(self) -> Job | None:
        """A job to start. With None, there is a submission to finish or a job to wait for."""
        size = self._executor.size
        while True:
            self._upcoming += islice(self._stream, max(size - len(self._upcoming), 0))
            may_share = len(self._upcoming) < size
            for submission in self._active:
                if submission.running_jobs and not (may_share and submission.is_built):
                    continue
                if job := self._job_of(submission):
                    return job
                if not submission.running_jobs:
                    return None
            if not self._upcoming:
                return None
            self._admit(self._upcoming.popleft())

    def _admit(self, submission: SubmissionState) -> None:
        self._active.append(submission)
        if not submission.failure:
            try:
                self._executor.admit(submission)
            except Refusal as refusal:
                submission.fail(refusal)

    def _job_of(self, submission: SubmissionState) -> Job | None:
        """The submission's next tests that must be run, passing over the others."""
        indexes: list[int] = []
        while submission.to_do and (not indexes or self._executor.can_extend(submission, indexes)):
            index = submission.to_do.popleft()
            if not submission.scorecard.is_needed(submission.tests[index].name):
                continue
            if result := submission.earlier_result(index):
                self._record(submission, index, result)
            else:
                indexes.append(index)
        if not indexes:
            return None
        visualizer = submission.visualizer if submission.wants_picture(indexes[0]) else None
        return Job(submission, indexes, visualizer)

    def _take_reply(self, job: Job, reply: Reply) -> None:
        submission = job.submission
        submission.running_jobs -= 1
        if not isinstance(reply, list):
            submission.fail(reply)
        elif not submission.failure:
            submission.is_built = True
            submission.to_do.extendleft(reversed(job.indexes[len(reply) :]))
            for index, result in zip(job.indexes, reply, strict=False):
                if submission.earlier:
                    submission.earlier.keep(submission.tests[index], result)
                self._record(submission, index, result)

    def _record(self, submission: SubmissionState, index: int, result: TestResult) -> None:
        submission.record(index, result)
        self._emit(TestJudged(submission.program, result))

    def _finish(self, submission: SubmissionState) -> SubmissionState:
        self._active.remove(submission)
        self._executor.dismiss(submission)
        self._emit(StepsDone(len(submission.tests) - submission.tests_judged))
        return submission
