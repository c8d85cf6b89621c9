"""Judging solutions on a problem's tests, with every runner kept busy."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from judge.core.diagnostics import JudgeError, Refusal
from judge.core.problem import Group, Program
from judge.core.results import CaseResult, Submission
from judge.core.scoring import Scorecard, Skipping, first_failure
from judge.core.verdict import Verdict
from judge.engine.builds import Builds
from judge.engine.case import Trial, judge_case
from judge.engine.events import CaseJudged, StageStarted, StepsDone
from judge.engine.reuse import EarlierResults
from judge.engine.testset import Test
from judge.languages.compiler import CompileError
from judge.languages.executable import Executable


class _Entry:
    """One solution on its way through the tests."""

    def __init__(self, builds: Builds, program: Program, skipping: Skipping) -> None:
        self.program = program
        self.built = builds.solution(program)
        self.language = _language(builds, program)
        self.limits = builds.engine.settings.limits(builds.problem, self.language)
        self.scorecard = Scorecard(builds.problem, skipping)
        self.earlier: EarlierResults | None = None
        self.judged = 0
        self.running = 0
        self.all_started = False


_Job = tuple[_Entry, Trial, Group, Test]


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
        self._checker = builds.checker()
        self._tests = {test.case.name: test for test in tests}
        self._skipping = Skipping.NEVER if self._engine.settings.skip_nothing else skipping
        self._deliver = deliver
        self._reuse = reuse
        self._waiting: deque[_Entry] = deque()

    def judge(self, programs: Sequence[Program]) -> None:
        """Delivers a submission for each program, in order."""
        self._builds.prepare(solutions=programs)
        self._engine.emit(StageStarted("judging", len(programs) * len(self._tests)))
        jobs = (job for program in programs for job in self._jobs(program))
        self._engine.pool.each(
            jobs, lambda runner, job: judge_case(runner, job[1], job[3]), self._done
        )

    def _jobs(self, program: Program) -> Iterator[_Job]:
        entry = _Entry(self._builds, program, self._skipping)
        self._waiting.append(entry)
        if isinstance(entry.built, Executable):
            self._engine.check_stack(entry.limits)
            trial = Trial.of(entry.built, entry.limits, self._checker)
            if self._reuse:
                entry.earlier = EarlierResults(self._engine, trial)
                trial = replace(trial, outcomes=entry.earlier.outcomes)
            for group, case in entry.scorecard.pending():
                test = self._tests[case.name]
                if result := entry.earlier and entry.earlier.get(test):
                    self._record(entry, group, result)
                else:
                    entry.running += 1
                    yield entry, trial, group, test
        entry.all_started = True
        self._deliver_finished()

    def _done(self, job: _Job, result: CaseResult) -> None:
        entry, _, group, test = job
        entry.running -= 1
        if entry.earlier:
            entry.earlier.keep(test, result)
        self._record(entry, group, result)
        self._deliver_finished()

    def _record(self, entry: _Entry, group: Group, result: CaseResult) -> None:
        entry.judged += 1
        entry.scorecard.record(group, result)
        self._engine.emit(CaseJudged(entry.program, result))

    def _deliver_finished(self) -> None:
        while self._waiting and self._waiting[0].all_started and not self._waiting[0].running:
            entry = self._waiting.popleft()
            self._engine.emit(StepsDone(len(self._tests) - entry.judged))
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
        has_score = problem.scored and verdict is not Verdict.SKIPPED
        score = sum(group.score or 0.0 for group in groups) if has_score else None
        return Submission(
            problem, entry.program, entry.language, entry.limits, verdict, score, groups, message
        )


def _language(builds: Builds, program: Program) -> str | None:
    try:
        return builds.catalog.language_of(program).id
    except Refusal:
        return None
