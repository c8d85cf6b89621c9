"""Verifying a problem: its tests against the lock, and its solutions against expectations."""

from collections.abc import Mapping
from contextlib import suppress

from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Refusal, Status, refuse_if_any_error, warning
from judge.core.expectations import assess
from judge.core.problem import Expectation
from judge.core.programs import Program
from judge.core.results import Submission
from judge.core.scoring import Skipping
from judge.core.verdict import Verdict
from judge.core.wording import listed
from judge.engine import drift
from judge.engine.builds import Builds, Built
from judge.engine.engine import Engine
from judge.engine.events import ProblemEnded, ProblemStarted, SubmissionJudged
from judge.engine.executor import Entry
from judge.engine.judging import Judging
from judge.engine.locking import written_by_reference
from judge.engine.preparation import validated_tests
from judge.engine.testset import ask_reference
from judge.engine.timing import thin_margins, with_time_limit
from judge.engine.trial import Test
from judge.formats.loading import Loaded
from judge.formats.lockfile import Lock, read_lock
from judge.languages.language import MissingToolchain


def verify(engine: Engine, loaded: Loaded) -> None:
    problem = loaded.problem
    expectations = {solution.program: solution.expectation for solution in problem.solutions}
    programs = tuple(expectations)

    def deliver(submission: Submission) -> None:
        assessed = _assessed(engine, submission, expectations[submission.program])
        engine.emit(SubmissionJudged(assessed))
        for diagnostic in thin_margins(problem, submission):
            engine.emit(diagnostic)

    def finished(_: Submission, entry: Entry) -> None:
        if builds.is_remote:
            _report_unbuilt(builds, {entry.program: entry.failure})

    with engine.reporting():
        loaded = with_time_limit(engine, loaded)
        engine.emit(ProblemStarted(problem, engine.settings.limits(loaded.problem), programs))
        lock = read_lock(problem.lock)
        builds = Builds(engine, loaded)
        if not problem.solutions:
            fix = "add one to its solutions/"
            engine.emit(warning(f"{problem.id} has no solutions to verify", fix))
        if not builds.is_remote:
            builds.prepare(jury=problem.jury, solutions=programs)
            _report_unbuilt(builds, {program: builds.solution(program) for program in programs})
        tests = validated_tests(builds)
        _hold_against_lock(builds, tests, lock)
        Judging(builds, tests, Skipping.AFTER_TLE, deliver, reuse=True, finished=finished).judge(
            programs
        )
    engine.emit(ProblemEnded())


def _report_unbuilt(builds: Builds, outcomes: Mapping[Program, Built | None]) -> None:
    problem, emit = builds.problem, builds.engine.emit
    skipped: dict[tuple[str, str], list[str]] = {}
    for program, built in outcomes.items():
        for found in built.diagnostics if isinstance(built, BadInput) else ():
            if isinstance(built, MissingToolchain):
                skipped.setdefault((found.message, found.fix), []).append(problem.name_of(program))
            else:
                emit(found)
    for (cause, fix), names in skipped.items():
        emit(warning(f"skipping {listed(names, 'and')}: {cause}", fix))


def _hold_against_lock(builds: Builds, tests: list[Test], lock: Lock | None) -> None:
    problem, emit = builds.problem, builds.engine.emit
    if lock is None:
        if problem.lock:
            cause = f"{problem.id} has no lock, so a change in its answers would go unseen"
            emit(warning(cause, f"run `judge lock {problem.id}`, and commit it", problem.lock))
        return
    found = drift.stored_drift(problem, tests, lock)
    unchanged = [
        (test.case, test.input)
        for test in tests
        if written_by_reference(test, lock) and test.input.digest == lock[test.case.name].input
    ]
    with suppress(Refusal):  # if the reference fails, judging it will show how
        answers = ask_reference(builds, unchanged, Status.FAILED)
        found += drift.reference_drift(problem, answers, lock)
    for diagnostic in found:
        emit(diagnostic)
    refuse_if_any_error(drift.generated_drift(problem, tests, lock))


def _assessed(engine: Engine, submission: Submission, expectation: Expectation) -> Submission:
    if submission.verdict is Verdict.SKIPPED:
        return submission
    scale = engine.settings.time_scale
    assessment = assess(submission, expectation, scaled_up=scale > 1)
    if assessment.excused:
        cause = f"with time scaled by {scale:g}, {listed(assessment.misses, 'and')}"
        engine.emit(warning(cause, file=submission.program.path))
    return replace(submission, assessment=assessment)
