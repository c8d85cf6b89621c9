"""Judging the user's solutions."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from judge.core.diagnostics import BadInput, Diagnostic, Refusal, note
from judge.core.programs import Program
from judge.core.results import Submission
from judge.core.scoring import Skipping
from judge.core.verdict import Verdict
from judge.core.wording import counted
from judge.engine.builds import Builds
from judge.engine.engine import Engine
from judge.engine.events import ProblemEnded, ProblemStarted, SourceRefused, SubmissionJudged
from judge.engine.executor import Entry
from judge.engine.judging import Judging
from judge.engine.preparation import trusted_tests
from judge.engine.reuse import Terms
from judge.engine.timing import with_time_limit
from judge.formats.loading import Loaded
from judge.languages.staging import read_source

FEW = 16
"""Up to this many solutions are built beforehand, and their builds are kept in the cache."""


class Records(Protocol):
    """The `terms` stand for all that a result depends on, or are empty if that is not known."""

    resumes: bool

    def keep(self, submission: Submission, source: bytes, terms: str) -> None: ...

    def find(self, builds: Builds, program: Program, terms: str) -> Submission | None: ...


def submit(
    engine: Engine,
    loaded: Loaded,
    programs: Sequence[Program],
    skipping: Skipping,
    records: Records | None = None,
) -> None:
    with engine.reporting():
        loaded = with_time_limit(engine, loaded)
        problem = loaded.problem
        builds = Builds(engine, loaded, programs)
        engine.emit(ProblemStarted(problem, engine.settings.limits(problem), tuple(programs)))
        if not builds.is_remote:
            builds.prepare(jury=problem.judges, solutions=programs if len(programs) <= FEW else ())
        _Submitting(builds, records).run(programs, skipping)
    engine.emit(ProblemEnded())


class _Submitting:
    def __init__(self, builds: Builds, records: Records | None) -> None:
        self._builds = builds
        self._emit = builds.engine.emit
        self._records = records
        self._tests = trusted_tests(builds)
        self._terms = Terms(builds, self._tests)
        self._delivered = 0
        self._said: set[Diagnostic] = set()

    def run(self, programs: Sequence[Program], skipping: Skipping) -> None:
        judging = Judging(
            self._builds,
            self._tests,
            skipping,
            self._deliver,
            finished=self._finished,
            known=self._known,
        )
        try:
            judging.judge(programs)
        except Refusal:
            if self._records and self._delivered:
                left = counted(len(programs) - self._delivered, "solution")
                self._emit(note(f"{left} got no result here; --resume carries on"))
            raise

    def _known(self, program: Program) -> Submission | None:
        if not (self._records and self._records.resumes):
            return None
        terms = self._terms.of(program, self._builds.identity_of(program))
        return self._records.find(self._builds, program, terms) if terms else None

    def _finished(self, submission: Submission, entry: Entry) -> None:
        program = entry.program
        if isinstance(entry.failure, Refusal) and submission.verdict is Verdict.SKIPPED:
            for diagnostic in entry.failure.diagnostics:
                if diagnostic not in self._said:  # a missing toolchain is met by every source
                    self._said.add(diagnostic)
                    self._emit(diagnostic)
        elif self._records:
            source, identity = entry.source, entry.identity or self._builds.identity_of(program)
            if entry.failure and not source:
                with suppress(BadInput):
                    source = read_source(program.path)
            terms = "" if submission.has_judge_error else self._terms.of(program, identity)
            self._records.keep(submission, source, terms)

    def _deliver(self, submission: Submission) -> None:
        self._delivered += 1
        if submission.verdict is Verdict.SKIPPED:
            self._emit(
                SourceRefused(submission.program.path, submission.message, submission.problem.id)
            )
        else:
            self._emit(SubmissionJudged(submission))
