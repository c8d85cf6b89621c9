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

SLOWDOWN, GRACE_SECONDS = 4, 0.2
"""A mutant is killed once it takes SLOWDOWN times the original's time, plus GRACE_SECONDS.

Many mutants loop for ever, and waiting the whole time limit for each would take too long.
"""


class Mutant(Struct, frozen=True):
    """An accepted solution with one small change."""

    original: SubmissionResult
    source: bytes
    """The text of the original's main file, before the change."""
    mutation: Mutation

    @property
    def line(self) -> int:
        return self.mutation.line_in(self.source)

    @property
    def change(self) -> str:
        """The change in words, with the line as it reads afterwards."""
        old, new = (printable(b" ".join(t.split())) for t in (self.mutation.old, self.mutation.new))
        changed = self.mutation.applied_to(self.source).split(b"\n")[self.line - 1]
        return f"`{old}` to `{new}` (`{printable(changed.strip()[:100])}`)"

    def __str__(self) -> str:
        return f"{self.original.name}:{self.line}: {self.change}"


class Survivor(Struct, frozen=True):
    """A mutant that passes every test, with the plan that runs it."""

    mutant: Mutant
    plan: JudgePlan[Executable]


class MutationRun:
    """Mutation testing of a problem's tests.

    Call `run` once for the survivors. `killed` then counts the mutants that failed a test, and
    `unbuilt` those that did not compile.
    """

    def __init__(self, context: AuditContext) -> None:
        self.mutants = _mutants(context)
        self.killed = self.unbuilt = 0
        self._context = context
        self._kills: dict[str, int] = {}
        self._outcomes: dict[str, Outcome] = {}

    def run(self, deadline: Deadline) -> list[Survivor]:
        """Judges mutants until the deadline, and gives those that pass every test."""
        engine = self._context.engine
        survivors: dict[int, Survivor] = {}
        if self.mutants:
            plan = self._context.programs.plan(self.mutants[0].original.program)
            self._outcomes = dict(self._context.prepared.earlier_results(plan).outcomes)

        def done(job: tuple[int, Mutant], outcome: Survivor | Verdict) -> None:
            engine.emit(StepsDone())
            if isinstance(outcome, Survivor):
                survivors[job[0]] = outcome
            self.unbuilt += outcome is Verdict.CE
            self.killed += outcome not in (Verdict.CE, Verdict.SKIPPED) and isinstance(
                outcome, Verdict
            )

        engine.emit(StageStarted("judging mutants", len(self.mutants)))
        jobs = (job for job in enumerate(self.mutants) if not deadline.has_passed)
        engine.pool.each(
            jobs, lambda runner, job: self._build_and_judge(runner, job[1], deadline), done
        )
        return [survivors[index] for index in sorted(survivors)]

    def _build_and_judge(
        self, runner: Runner, mutant: Mutant, deadline: Deadline
    ) -> Survivor | Verdict:
        programs = self._context.programs
        try:
            original = programs.source(mutant.original.program)
            source = original.with_main_text(mutant.mutation.applied_to(mutant.source))
            built = programs.builder.build(runner, source, keep=False)
        except CompileError:
            return Verdict.CE
        outcome = self._judge(runner, mutant, built, deadline)
        if not isinstance(outcome, Survivor):
            programs.builder.discard(built)
        return outcome

    def _judge(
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
            seconds = min(usual.limits.time, SLOWDOWN * times[test.name] + GRACE_SECONDS)
            judge = TestJudge(_mutant_plan(usual, built, seconds), known_outcomes=self._outcomes)
            result = judge.judge(runner, test)
            if result.verdict is not Verdict.AC:
                self._kills[test.name] = self._kills.get(test.name, 0) + 1
                return result.verdict
        return Survivor(mutant, _mutant_plan(usual, built, usual.limits.time))


def _mutant_plan(
    usual: JudgePlan[Executable], built: Executable, seconds: float
) -> JudgePlan[Executable]:
    return replace(usual, solution=built).with_time_limit(seconds, kill_factor=1.0)


def _mutants(context: AuditContext) -> list[Mutant]:
    """The mutants of all accepted solutions, interleaved so that any budget covers each one."""

    def of(original: SubmissionResult) -> Iterator[Mutant]:
        if context.programs.is_output_files(original.program):
            return
        source = context.programs.source(original.program)
        text, syntax = source.main_text, source.language.imports
        if syntax in ("python", "c"):
            yield from (Mutant(original, text, one) for one in mutations(text, syntax))

    return list(filter(None, chain.from_iterable(zip_longest(*map(of, context.accepted)))))
