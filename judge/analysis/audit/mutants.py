"""Building mutants of the accepted solutions, and holding them against the tests."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from msgspec import Struct
from msgspec.structs import replace

from judge.analysis.audit.mutations import Mutation, mutations
from judge.analysis.audit.subject import Subject
from judge.analysis.search import Deadline
from judge.core.results import Outcome, Submission
from judge.core.verdict import Verdict
from judge.core.wording import printable
from judge.engine.case import judge_case
from judge.engine.events import StageStarted, StepsDone
from judge.engine.reuse import EarlierResults
from judge.engine.trial import Trial
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.sandbox.runner import Runner

SLOWDOWN, GRACE = 4, 0.2
"""A mutant counts as killed when it takes this many times the original's time, and these seconds.
Many loop for ever, and the whole limit would be long to wait for each."""


class Mutant(Struct, frozen=True):
    original: Submission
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
    trial: Trial


class Culling:
    def __init__(self, subject: Subject) -> None:
        self.mutants = _mutants(subject)
        self.killed = self.unbuilt = 0
        self._subject = subject
        self._kills: dict[str, int] = {}
        self._outcomes: dict[str, Outcome] = {}

    def run(self, deadline: Deadline) -> list[Survivor]:
        engine = self._subject.builds.engine
        survivors: dict[int, Survivor] = {}
        if self.mutants:
            trial = self._subject.builds.trial(self.mutants[0].original.program)
            self._outcomes = dict(EarlierResults(engine, trial).outcomes)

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
        builds, program = self._subject.builds, mutant.original.program
        try:
            edited = mutant.mutation.applied_to(mutant.source)
            built = builds.builder.build(runner, program, edited=edited, keep=False)
        except CompileError:
            return Verdict.CE
        fate = self._tried(runner, mutant, built, deadline)
        if not isinstance(fate, Survivor):
            builds.builder.discard(built)
        return fate

    def _tried(
        self, runner: Runner, mutant: Mutant, built: Executable, deadline: Deadline
    ) -> Survivor | Verdict:
        usual = self._subject.builds.trial(mutant.original.program)
        times = {result.name: result.cpu_time or 0 for result in mutant.original.cases}
        likeliest_first = sorted(
            self._subject.tests,
            key=lambda test: (times[test.case.name] + 0.01) / self._kills.get(test.case.name, 0.3),
        )
        for test in likeliest_first:
            if deadline.has_passed:
                return Verdict.SKIPPED
            seconds = min(usual.limits.time, SLOWDOWN * times[test.case.name] + GRACE)
            trial = _like(usual, built, seconds)
            result = judge_case(runner, replace(trial, outcomes=self._outcomes), test)
            if result.verdict is not Verdict.AC:
                self._kills[test.case.name] = self._kills.get(test.case.name, 0) + 1
                return result.verdict
        return Survivor(mutant, _like(usual, built, usual.limits.time))


def _like(usual: Trial, built: Executable, seconds: float) -> Trial:
    limits = replace(usual.limits, time=seconds)
    return replace(usual, solution=built).within(limits, overtime=1.0)


def _mutants(subject: Subject) -> list[Mutant]:
    """The solutions take turns."""

    def of(original: Submission) -> Iterator[Mutant]:
        built = subject.builds.solution(original.program)
        if isinstance(built, Executable) and built.language.imports in ("python", "c"):
            staged = subject.builds.builder.stage(original.program)
            source = staged.files[staged.main]
            yield from (
                Mutant(original, source, m) for m in mutations(source, built.language.imports)
            )

    return list(filter(None, chain.from_iterable(zip_longest(*map(of, subject.accepted)))))
