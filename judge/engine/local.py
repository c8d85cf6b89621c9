"""Running jobs on this machine."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from judge.core.diagnostics import Refusal
from judge.core.results import CaseResult
from judge.core.verdict import Verdict
from judge.engine.builds import Builds, Built
from judge.engine.case import can_batch, judge_cases
from judge.engine.executor import Entry, Job, Reply, Slot
from judge.engine.handed_in import HandedIn
from judge.engine.reuse import EarlierResults
from judge.engine.trial import Test, Trial
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.sandbox.runner import Runner

LARGEST_BATCH = 32
QUICK = 0.005
"""Tests that take fewer seconds than this are handed to a runner several at a time."""


class _State:
    def __init__(self) -> None:
        self.subject: Trial | HandedIn | None = None
        self.earlier: EarlierResults | None = None
        self.quick_streak = 0


class Local:
    """A solution that has not been prepared is built by its first job, and its build is not kept:
    thousands would flood the cache."""

    def __init__(self, builds: Builds, overtime: float, *, reuse: bool) -> None:
        self._builds = builds
        self._jury = builds.panel()
        self._visualizer = builds.visualizer()
        self._overtime = overtime
        self._reuse = reuse
        self._states: dict[Entry, _State] = {}

    @property
    def size(self) -> int:
        return self._builds.engine.pool.size

    def admit(self, entry: Entry) -> None:
        self._states[entry] = _State()
        if built := self._builds.prepared(entry.program):
            self._set_up(entry, built)
            entry.is_built = True

    def recall(self, entry: Entry, test: Test, *, draws: bool) -> CaseResult | None:
        earlier = self._states[entry].earlier
        result = earlier.get(test) if earlier else None
        lacks_picture = result and draws and self._visualizer and result.verdict.is_about_output
        return None if lacks_picture else result

    def takes_more(self, entry: Entry, slots: list[Slot]) -> bool:
        """Batches shrink towards the end, so that the runners finish together."""
        state = self._states[entry]
        most = min(LARGEST_BATCH, state.quick_streak, len(entry.to_do) // (2 * self.size))
        return (
            len(slots) < most
            and isinstance(state.subject, Trial)
            and can_batch(state.subject, slots[0].test, entry.to_do[0].test)
        )

    def each(self, jobs: Iterator[Job], done: Callable[[Job, Reply], None]) -> None:
        def noted(job: Job, reply: Reply) -> None:
            state = self._states[job.entry]
            for slot, result in zip(
                job.slots, reply if isinstance(reply, list) else (), strict=False
            ):
                is_quick = result.verdict is Verdict.AC and (result.cpu_time or 0) < QUICK
                state.quick_streak = state.quick_streak + 1 if is_quick else 0
                if state.earlier:
                    state.earlier.keep(slot.test, result)
            done(job, reply)

        self._builds.engine.pool.each(jobs, self._work, noted)

    def dismiss(self, entry: Entry) -> None:
        subject = self._states.pop(entry).subject
        if isinstance(subject, Trial):
            self._builds.builder.discard(subject.solution)

    def _work(self, runner: Runner, job: Job) -> Reply:
        entry, state = job.entry, self._states[job.entry]
        if state.subject is None:
            try:
                self._set_up(entry, self._builds.once(runner, entry.program))
            except (CompileError, Refusal) as failure:
                return failure
        visualizer = self._visualizer if job.draws else None
        if isinstance(state.subject, HandedIn):
            most = entry.limits.output
            return [state.subject.judge(runner, self._jury, job.tests[0], most, visualizer)]
        assert state.subject is not None
        trial = replace(state.subject, visualizer=visualizer) if visualizer else state.subject
        return judge_cases(runner, trial, job.tests)

    def _set_up(self, entry: Entry, built: Built) -> None:
        state, engine = self._states[entry], self._builds.engine
        if isinstance(built, CompileError | Refusal):
            raise built
        if not isinstance(built, Executable):
            state.subject = built
            return
        entry.source, entry.identity = built.text(entry.program), built.identity
        engine.check_stack(entry.limits)
        writing = self._builds.problem.packaging.file_writing
        trial = Trial.of(
            built, entry.limits, self._jury, overtime=self._overtime, file_writing=writing
        )
        if self._reuse:
            state.earlier = EarlierResults(engine, trial)
            trial = replace(trial, outcomes=state.earlier.outcomes)
        state.subject = trial
