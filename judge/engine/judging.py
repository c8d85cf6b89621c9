"""Judging solutions on a problem's tests, with every runner kept busy."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Self

from judge.core.diagnostics import JudgeError, Refusal
from judge.core.limits import KILL_FACTOR
from judge.core.programs import Program
from judge.core.results import CaseResult, Submission
from judge.core.scoring import Scorecard, Skipping, first_failure
from judge.core.verdict import Verdict
from judge.engine.builds import Builds
from judge.engine.events import CaseJudged, StageStarted, StepsDone
from judge.engine.executor import Entry, Executor, Job, Reply, Slot
from judge.engine.local import Local
from judge.engine.totals import with_total
from judge.engine.trial import Test
from judge.languages.language import CompileError


class Judging:
    def __init__(
        self,
        builds: Builds,
        tests: list[Test],
        skipping: Skipping,
        deliver: Callable[[Submission], None],
        *,
        reuse: bool = False,
        finished: Callable[[Submission, Entry], None] = lambda *_: None,
        known: Callable[[Program], Submission | None] = lambda _: None,
    ) -> None:
        """Submissions are delivered in order, but `finished` hears of each as soon as it is. One
        that is `known` is only delivered."""
        problem, engine = builds.problem, builds.engine
        self._builds = builds
        self._engine = engine
        by_name = {test.case.name: test for test in tests}
        places = ((group, *pair) for group in problem.groups for pair in enumerate(group.cases))
        self._slots = [
            Slot(number, group, position, by_name[case.name])
            for number, (group, position, case) in enumerate(places)
        ]
        self._skipping = Skipping.NEVER if engine.settings.skip_nothing else skipping
        self._deliver, self._finished, self._known = deliver, finished, known
        solutions = problem.solutions if reuse else ()
        self._in_full = {s.program for s in solutions if s.expectation.needs_every_test}
        overtime = max(KILL_FACTOR, problem.timing.margin if problem.timing and reuse else 0)
        self._executor = _executor(builds, overtime, reuse)
        self._programs: deque[tuple[int, Program]] = deque()
        self._started: dict[Entry, int] = {}
        self._waiting: dict[int, Submission] = {}
        self._delivered = 0

    def judge(self, programs: Sequence[Program]) -> None:
        self._engine.emit(StageStarted("judging", len(programs) * len(self._slots)))
        self._programs += enumerate(programs)
        self._executor.each(self, self._done)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Job:
        """While there are plenty of solutions, each has one job at a time, so that no test is run
        in vain. There may be a job again after there was none."""
        while True:
            may_share = len(self._programs) < self._executor.size
            for entry in list(self._started):
                if entry.running and not (may_share and entry.is_built):
                    continue
                if job := self._take(entry):
                    entry.running += 1
                    return job
                self._finish_if_done(entry)
            if not self._programs:
                raise StopIteration
            self._start(*self._programs.popleft())

    def _start(self, number: int, program: Program) -> None:
        problem = self._builds.problem
        if submission := self._known(program):
            self._engine.emit(StepsDone(len(self._slots)))
            self._in_turn(number, submission)
            return
        language = self._builds.language_of(program)
        skipping = Skipping.NEVER if program in self._in_full else self._skipping
        limits = self._engine.settings.limits(problem, language)
        entry = Entry(program, language, limits, Scorecard(problem, skipping))
        self._started[entry] = number
        try:
            self._executor.admit(entry)
            entry.to_do += self._slots
        except (CompileError, Refusal) as failure:
            entry.failure = failure

    def _take(self, entry: Entry) -> Job | None:
        slots: list[Slot] = []
        while entry.to_do and (not slots or self._executor.takes_more(entry, slots)):
            slot = entry.to_do.popleft()
            if not entry.scorecard.is_needed(slot.group, slot.position):
                continue
            if result := self._executor.recall(entry, slot.test, draws=_may_be_first(entry, slot)):
                self._record(entry, slot, result)
            else:
                slots.append(slot)
        return Job(entry, slots, _may_be_first(entry, slots[0])) if slots else None

    def _done(self, job: Job, reply: Reply) -> None:
        entry = job.entry
        entry.running -= 1
        if not isinstance(reply, list):
            entry.failure = reply
            entry.to_do.clear()
        elif not entry.failure:
            entry.is_built = True
            entry.to_do.extendleft(reversed(job.slots[len(reply) :]))
            for slot, result in zip(job.slots, reply, strict=False):
                self._record(entry, slot, result)
        self._finish_if_done(entry)

    def _record(self, entry: Entry, slot: Slot, result: CaseResult) -> None:
        entry.judged += 1
        entry.scorecard.record(slot.group, slot.position, result)
        if result.verdict.failed and _may_be_first(entry, slot):
            entry.first_failure = slot.number
        self._engine.emit(CaseJudged(entry.program, result))

    def _finish_if_done(self, entry: Entry) -> None:
        if entry.to_do or entry.running:
            return
        self._executor.dismiss(entry)
        self._engine.emit(StepsDone(len(self._slots) - entry.judged))
        submission = self._submission(entry)
        self._finished(submission, entry)
        self._in_turn(self._started.pop(entry), submission)

    def _in_turn(self, number: int, submission: Submission) -> None:
        self._waiting[number] = submission
        while self._delivered in self._waiting:
            self._deliver(self._waiting.pop(self._delivered))
            self._delivered += 1

    def _submission(self, entry: Entry) -> Submission:
        problem, failure = self._builds.problem, entry.failure
        groups = (Scorecard(problem, self._skipping) if failure else entry.scorecard).groups()
        verdict = first_failure(group.verdict for group in groups)
        if isinstance(failure, CompileError | JudgeError):
            verdict = Verdict.CE if isinstance(failure, CompileError) else Verdict.JE
        score = 0.0 if problem.scored and verdict is Verdict.CE else None
        message = str(failure or "")
        submission = Submission(
            problem, entry.program, entry.language, entry.limits, verdict, score, groups, message
        )
        return submission if failure else with_total(self._builds, submission)


def _may_be_first(entry: Entry, slot: Slot) -> bool:
    return entry.first_failure is None or slot.number < entry.first_failure


def _executor(builds: Builds, overtime: float, reuse: bool) -> Executor:
    if not builds.is_remote:
        return Local(builds, overtime, reuse=reuse)
    from judge.engine.cluster.remote import Remote

    return Remote(builds, overtime)
