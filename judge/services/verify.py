"""Verifying a problem: its tests against the lock, and its solutions against expectations."""

from collections.abc import Generator
from contextlib import closing, suppress

from msgspec.structs import replace

from judge.checkers.misuse import mistyped_options
from judge.core.authoring import Expectation
from judge.core.diagnostics import (
    BadInput,
    Diagnostic,
    Refusal,
    Status,
    note,
    refuse_if_any_error,
    warning,
)
from judge.core.expectations import assess
from judge.core.results import SubmissionResult
from judge.core.verdict import Verdict
from judge.core.wording import listed
from judge.engine.engine import Engine
from judge.engine.preparing import drift
from judge.engine.preparing.prepare import prepare
from judge.engine.preparing.prepared import PreparedProblem, TestData
from judge.engine.preparing.time_limit import thin_margins
from judge.formats.loading import LoadedProblem
from judge.formats.lockfile import Lock, changed_constants, read_lock
from judge.languages.language import MissingToolchain


def verify(engine: Engine, loaded: LoadedProblem) -> Generator[SubmissionResult, None, None]:
    """The result of each of the jury's solutions, with its assessment.

    Differences from the lock are emitted as errors. Raises Refusal if nothing may be judged.
    """
    problem = loaded.problem
    expectations = {own.program: own.expectation for own in problem.authoring.solutions}
    programs, lock = list(expectations), read_lock(problem.files.lock)
    skipped: dict[Diagnostic, list[str]] = {}
    typos: dict[str, None] = {}
    slow_in_cpython: list[str] = []
    with prepare(engine, loaded, programs, TestData.VALIDATED) as prepared:
        if not programs:
            fix = "add one to its solutions/"
            engine.emit(warning(f"{problem.id} has no solutions to verify", fix))
        _check_against_lock(prepared, lock)
        with closing(prepared.judge_own(programs)) as results:
            for result in results:
                assessed = _assessed(engine, result, expectations[result.program])
                yield assessed
                if _may_need_pypy(assessed):
                    slow_in_cpython.append(result.name)
                for diagnostic in thin_margins(result):
                    engine.emit(diagnostic)
                _note_refusal(engine, result, skipped)
                for test in result.tests:
                    typos |= dict.fromkeys(mistyped_options(test.message))
    for typo in typos:
        engine.emit(warning(f"in the checker or interactor, {typo}", file=problem.files.spec))
    if slow_in_cpython:
        engine.emit(_pypy_warning(slow_in_cpython))
    for cause, names in skipped.items():
        engine.emit(warning(f"skipping {listed(names, 'and')}: {cause.message}", cause.fix))


def _check_against_lock(prepared: PreparedProblem, lock: Lock | None) -> None:
    problem, tests, emit = prepared.problem, prepared.tests, prepared.engine.emit
    if lock is None:
        if problem.files.lock:
            cause = f"{problem.id} has no lock, so a change in its answers would go unnoticed"
            emit(
                warning(cause, f"run `judge lock {problem.id}`, and commit it", problem.files.lock)
            )
        return
    for sentence in changed_constants(problem.files.lock, problem.constants):
        emit(note(f"{sentence} since the lock was made"))
    differences = drift.stored_drift(problem, tests, lock)
    unchanged = [
        (test.case, test.input)
        for test in tests
        if drift.is_written_by_reference(test, lock) and test.input.digest == lock[test.name].input
    ]
    answers = {}
    with suppress(Refusal):  # if the reference fails, judging it will show how
        answers = prepared.maker.ask_reference(unchanged, Status.FAILED)
    for diagnostic in differences + drift.reference_drift(problem, answers, lock):
        emit(diagnostic)
    if answers:
        prepared.maker.check_reference_prints(answers.values(), Status.FAILED)
    refuse_if_any_error(drift.generated_drift(problem, tests, lock))


def _assessed(
    engine: Engine, result: SubmissionResult, expectation: Expectation
) -> SubmissionResult:
    if result.verdict is Verdict.SKIPPED:
        return result
    scale = engine.settings.time_scale
    assessment = assess(result, expectation, scaled_up=scale > 1)
    if assessment.excused:
        cause = f"with time scaled by {scale:g}, {listed(assessment.misses, 'and')}"
        engine.emit(warning(cause, file=result.program.path))
    return replace(result, assessment=assessment)


def _may_need_pypy(result: SubmissionResult) -> bool:
    """Whether a package's solution, timed on a contest's machine, is too slow under CPython."""
    surprise = result.assessment.surprise if result.assessment else None
    is_too_slow = surprise is not None and surprise.verdict is Verdict.TLE
    return is_too_slow and result.language == "python" and bool(result.problem.authoring.timing)


def _pypy_warning(names: list[str]) -> Diagnostic:
    return warning(
        f"{listed(names, 'and')} may need PyPy, which most ICPC contests use for Python",
        "put `languages: {pypy: {extensions: [.py]}}` in judge.yaml",
    )


def _note_refusal(
    engine: Engine, result: SubmissionResult, skipped: dict[Diagnostic, list[str]]
) -> None:
    """Reports why a solution could not be judged, if bad input was the cause.

    A missing toolchain is added to `skipped`, to make one warning for all the solutions that need
    it. Any other bad input is emitted as an error.
    """
    for diagnostic in result.refusal.diagnostics if isinstance(result.refusal, BadInput) else ():
        if isinstance(result.refusal, MissingToolchain):
            skipped.setdefault(replace(diagnostic, file=None), []).append(result.name)
        else:
            engine.emit(diagnostic)
