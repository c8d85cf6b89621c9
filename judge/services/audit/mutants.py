"""Building mutants of the accepted solutions, and judging them on the tests."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from judge.core.results import Outcome, SubmissionResult
from judge.core.verdict import Verdict
from judge.core.wording import printable
from judge.engine.events import StageStarted, StepsDone
from judge.engine.plan import JudgePlan
from judge.engine.running.judging import TestJudge
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.sandbox.runner import Runner
from judge.services.audit.context import AuditContext
from judge.services.audit.mutations import Mutation, mutations
from judge.services.inputs.search import Deadline

SLOWDOWN, GRACE = 4, 0.2
"""A mutant counts as killed when it takes this many times the original's time, and these seconds.
Many loop for ever, and the whole limit would be long to wait for each."""


class Mutant(Struct, frozen=True):
    original: SubmissionResult
    source: bytes
    """The original's."""
    mutation: Mutation

    @property
    def line(self) -> int:
        return self.mutation.line_in(self.source)

    @property
    def change(self) -> str:
        old, new = (printable(b" ".join(t.split())) for t in (self.mutation.old, self.mutation.new))
        changed = self.mutation.applied_to(self.source).split(b"\n")[self.line - 1]
        return f"`{old}` to `{new}` (`{printable(changed.strip()[:100])}`)"

    def __str__(self) -> str:
        return f"{self.original.name}:{self.line}: {self.change}"


class Survivor(Struct, frozen=True):
    mutant: Mutant
    plan: JudgePlan[Executable]


class MutationRun:
    def __init__(self, context: AuditContext) -> None:
        self.mutants = _mutants(context)
        self.killed = self.unbuilt = 0
        self._context = context
        self._kills: dict[str, int] = {}
        self._outcomes: dict[str, Outcome] = {}

    def run(self, deadline: Deadline) -> list[Survivor]:
        engine = self._context.engine
        survivors: dict[int, Survivor] = {}
        if self.mutants:
            plan = self._context.programs.plan(self.mutants[0].original.program)
            self._outcomes = dict(self._context.prepared.earlier_results(plan).outcomes)

        def done(job: tuple[int, Mutant], fate: Survivor | Verdict) -> None:
            engine.emit(StepsDone())
            if isinstance(fate, Survivor):
                survivors[job[0]] = fate
            self.unbuilt += fate is Verdict.CE
            self.killed += fate not in (Verdict.CE, Verdict.SKIPPED) and isinstance(fate, Verdict)

        engine.emit(StageStarted("judging mutants", len(self.mutants)))
        jobs = (job for job in enumerate(self.mutants) if not deadline.has_passed)
        engine.pool.each(jobs, lambda runner, job: self._fate(runner, job[1], deadline), done)
        return [survivors[index] for index in sorted(survivors)]

    def _fate(self, runner: Runner, mutant: Mutant, deadline: Deadline) -> Survivor | Verdict:
        programs = self._context.programs
        try:
            original = programs.source(mutant.original.program)
            source = original.with_main_text(mutant.mutation.applied_to(mutant.source))
            built = programs.builder.build(runner, source, keep=False)
        except CompileError:
            return Verdict.CE
        fate = self._tried(runner, mutant, built, deadline)
        if not isinstance(fate, Survivor):
            programs.builder.discard(built)
        return fate

    def _tried(
        self, runner: Runner, mutant: Mutant, built: Executable, deadline: Deadline
    ) -> Survivor | Verdict:
        usual = self._context.programs.built_plan(mutant.original.program)
        times = {result.name: result.cpu_time or 0 for result in mutant.original.tests}
        likeliest_first = sorted(
            self._context.tests,
            key=lambda test: (times[test.name] + 0.01) / self._kills.get(test.name, 0.3),
        )
        for test in likeliest_first:
            if deadline.has_passed:
                return Verdict.SKIPPED
            seconds = min(usual.limits.time, SLOWDOWN * times[test.name] + GRACE)
            judge = TestJudge(_like(usual, built, seconds), known_outcomes=self._outcomes)
            result = judge.judge(runner, test)
            if result.verdict is not Verdict.AC:
                self._kills[test.name] = self._kills.get(test.name, 0) + 1
                return result.verdict
        return Survivor(mutant, _like(usual, built, usual.limits.time))


def _like(usual: JudgePlan[Executable], built: Executable, seconds: float) -> JudgePlan[Executable]:
    return replace(usual, solution=built).with_time_limit(seconds, kill_factor=1.0)


def _mutants(context: AuditContext) -> list[Mutant]:
    """The solutions take turns."""

    def of(original: SubmissionResult) -> Iterator[Mutant]:
        if context.programs.is_output_files(original.program):
            return
        source = context.programs.source(original.program)
        text, syntax = source.main_text, source.language.imports
        if syntax in ("python", "c"):
            yield from (Mutant(original, text, one) for one in mutations(text, syntax))

    return list(filter(None, chain.from_iterable(zip_longest(*map(of, context.accepted)))))
