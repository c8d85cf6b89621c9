"""Judging solutions on a problem's tests, with every runner kept busy."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import JudgeError, Refusal
from judge.core.limits import KILL_FACTOR
from judge.core.problem import Group
from judge.core.programs import Program
from judge.core.results import CaseResult, Submission
from judge.core.scoring import Scorecard, Skipping, first_failure
from judge.core.verdict import Verdict
from judge.engine.builds import Builds
from judge.engine.case import can_batch, judge_cases
from judge.engine.events import CaseJudged, StageStarted, StepsDone
from judge.engine.handed_in import HandedIn
from judge.engine.reuse import EarlierResults
from judge.engine.totals import with_total
from judge.engine.trial import Test, Trial
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.sandbox.runner import Runner

LARGEST_BATCH = 32
QUICK = 0.005
"""Tests that take fewer seconds than this are handed to a runner several at a time."""

_Slot = tuple[Group, int, Test]
"""A test, with its group and its position there."""


class _Entry:
    """One solution on its way through the tests."""

    def __init__(self, builds: Builds, program: Program, skipping: Skipping) -> None:
        self.program = program
        self.built = builds.solution(program)
        self.language = _language(builds, program)
        self.limits = builds.engine.settings.limits(builds.problem, self.language)
        self.scorecard = Scorecard(builds.problem, skipping)
        self.trial: Trial | None = None
        self.earlier: EarlierResults | None = None
        self.to_do: deque[_Slot] = deque()
        self.running = 0
        self.judged = 0
        self.quick_streak = 0

    def can_extend(self, batch: list[_Slot]) -> bool:
        return self.trial is not None and can_batch(self.trial, batch[0][2], self.to_do[0][2])


class _Job(Struct, frozen=True):
    entry: _Entry
    slots: list[_Slot]


class Judging:
    def __init__(
        self,
        builds: Builds,
        tests: list[Test],
        skipping: Skipping,
        deliver: Callable[[Submission], None],
        *,
        reuse: bool = False,
    ) -> None:
        self._builds = builds
        self._engine = builds.engine
        self._jury = builds.panel()
        by_name = {test.case.name: test for test in tests}
        self._slots = [
            (group, position, by_name[case.name])
            for group in builds.problem.groups
            for position, case in enumerate(group.cases)
        ]
        self._skipping = Skipping.NEVER if self._engine.settings.skip_nothing else skipping
        self._deliver = deliver
        self._reuse = reuse
        solutions = builds.problem.solutions if reuse else ()
        self._in_full = {s.program for s in solutions if s.expectation.needs_every_test}
        self._programs: deque[Program] = deque()
        self._started: deque[_Entry] = deque()

    def judge(self, programs: Sequence[Program]) -> None:
        """Delivers a submission for each program, in order."""
        self._builds.prepare(solutions=programs)
        self._engine.emit(StageStarted("judging", len(programs) * len(self._slots)))
        self._programs += programs
        self._engine.pool.each(self, self._work, self._done)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> _Job:
        """There may be a job again after there was none, if a batch comes back unfinished."""
        while True:
            for entry in self._started:
                if slots := self._take(entry):
                    entry.running += 1
                    return _Job(entry, slots)
            self._deliver_finished()
            if not self._programs:
                raise StopIteration
            self._started.append(self._start(self._programs.popleft()))

    def _work(self, runner: Runner, job: _Job) -> list[CaseResult]:
        entry, tests = job.entry, [test for _, _, test in job.slots]
        if entry.trial:
            return judge_cases(runner, entry.trial, tests)
        assert isinstance(entry.built, HandedIn)
        return [entry.built.judge(runner, self._jury, tests[0], entry.limits.output)]

    def _start(self, program: Program) -> _Entry:
        problem = self._builds.problem
        skipping = Skipping.NEVER if program in self._in_full else self._skipping
        entry = _Entry(self._builds, program, skipping)
        if isinstance(entry.built, Executable | HandedIn):
            entry.to_do += self._slots
        if isinstance(entry.built, Executable):
            self._engine.check_stack(entry.limits)
            margin = problem.timing.margin if problem.timing and self._reuse else 0
            entry.trial = Trial.of(
                entry.built,
                entry.limits,
                self._jury,
                overtime=max(KILL_FACTOR, margin),
                file_writing=problem.packaging.file_writing,
            )
            if self._reuse:
                entry.earlier = EarlierResults(self._engine, entry.trial)
                entry.trial = replace(entry.trial, outcomes=entry.earlier.outcomes)
        return entry

    def _take(self, entry: _Entry) -> list[_Slot]:
        """Batches shrink towards the end, so that the runners finish together."""
        share = len(entry.to_do) // (2 * self._engine.pool.size)
        size = min(LARGEST_BATCH, entry.quick_streak, share)
        slots: list[_Slot] = []
        while entry.to_do and (not slots or (len(slots) < size and entry.can_extend(slots))):
            group, position, test = slot = entry.to_do.popleft()
            if not entry.scorecard.is_needed(group, position):
                continue
            if result := entry.earlier and entry.earlier.get(test):
                self._record(entry, slot, result)
            else:
                slots.append(slot)
        return slots

    def _done(self, job: _Job, results: list[CaseResult]) -> None:
        entry = job.entry
        entry.running -= 1
        entry.to_do.extendleft(reversed(job.slots[len(results) :]))
        for slot, result in zip(job.slots, results, strict=False):
            is_quick = result.verdict is Verdict.AC and (result.cpu_time or 0) < QUICK
            entry.quick_streak = entry.quick_streak + 1 if is_quick else 0
            if entry.earlier:
                entry.earlier.keep(slot[2], result)
            self._record(entry, slot, result)
        self._deliver_finished()

    def _record(self, entry: _Entry, slot: _Slot, result: CaseResult) -> None:
        entry.judged += 1
        entry.scorecard.record(slot[0], slot[1], result)
        self._engine.emit(CaseJudged(entry.program, result))

    def _deliver_finished(self) -> None:
        while self._started and not (self._started[0].to_do or self._started[0].running):
            entry = self._started.popleft()
            self._engine.emit(StepsDone(len(self._slots) - entry.judged))
            self._deliver(self._submission(entry))

    def _submission(self, entry: _Entry) -> Submission:
        problem = self._builds.problem
        groups = entry.scorecard.groups()
        verdict, message = first_failure(group.verdict for group in groups), ""
        if isinstance(entry.built, CompileError):
            verdict, message = Verdict.CE, str(entry.built)
        elif isinstance(entry.built, Refusal):
            verdict = Verdict.JE if isinstance(entry.built, JudgeError) else Verdict.SKIPPED
            message = str(entry.built)
        score = 0.0 if problem.scored and verdict is Verdict.CE else None
        submission = Submission(
            problem, entry.program, entry.language, entry.limits, verdict, score, groups, message
        )
        return submission if message else with_total(self._builds, submission)


def _language(builds: Builds, program: Program) -> str | None:
    try:
        if isinstance(builds.solution(program), HandedIn):
            return None
        return builds.catalog.language_of(program).id
    except Refusal:
        return None
