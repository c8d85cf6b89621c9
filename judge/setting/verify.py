"""Verifying a problem: its tests against the lock, and its solutions against expectations."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from judge.checkers.misuse import mistyped_options
from judge.core.authoring import Solution
from judge.core.diagnostics import BadInput, Diagnostic, Refusal, Status, error, note, warning
from judge.core.documents import Kind
from judge.core.expectations import assess, under_unscaled_limit
from judge.core.results import SubmissionResult
from judge.core.tasks import has_single_output
from judge.core.testcases import COPY_NAME
from judge.core.verdict import Verdict
from judge.core.wording import listed, shown
from judge.disk.listing import entries, files_below
from judge.engine import Engine, LockCheck, PreparedProblem, TestData, prepare, thin_margins
from judge.formats.format import LOCK
from judge.languages.language import MissingToolchain
from judge.workspace.layout import Workspace
from judge.workspace.loading import LoadedProblem


def verify(engine: Engine, loaded: LoadedProblem) -> Generator[SubmissionResult, None, None]:
    """The result of each of the jury's solutions, with its assessment.

    Differences from the lock are emitted as errors. Raises Refusal if the tests cannot be made.
    """
    with prepare_to_verify(engine, loaded) as prepared:
        yield from verify_prepared(prepared)


def prepare_to_verify(engine: Engine, loaded: LoadedProblem) -> PreparedProblem:
    programs = [solution.program for solution in loaded.problem.authoring.solutions]
    return prepare(engine, loaded, list(dict.fromkeys(programs)), TestData.VALIDATED)


def verify_prepared(prepared: PreparedProblem) -> Generator[SubmissionResult, None, None]:
    """Does the work of `verify`. Nothing is judged on generated data that differs from the lock."""
    engine, problem = prepared.engine, prepared.problem
    if not problem.authoring.solutions:
        fix = f"add one to its {problem.files.solutions.name}/"
        engine.emit(warning(f"{problem.id} has no solutions to verify", fix))
    if check := prepared.lock_check:
        for diagnostic in _lock_differences(prepared, check):
            engine.emit(diagnostic)
        if not check.may_judge:
            return
    elif problem.files.lock:
        cause = f"{problem.id} has no lock, so a change in its answers would go unnoticed"
        fix = f"run `judge lock {problem.id}`, and commit it"
        engine.emit(warning(cause, fix, problem.files.lock))
    _check_what_is_shown(prepared)
    skipped: dict[Diagnostic, list[str]] = {}
    typos: dict[str, None] = {}
    in_doubt_by_language: dict[str, list[str]] = {}
    with closing(assessed_results(prepared, problem.authoring.solutions)) as results:
        for result in results:
            yield result
            if _may_need_other_python(result):
                in_doubt_by_language.setdefault(result.language or "", []).append(result.name)
            for diagnostic in thin_margins(result, engine.settings.time_scale):
                engine.emit(diagnostic)
            _note_refusal(engine, result, skipped)
            for test in result.tests:
                typos |= dict.fromkeys(mistyped_options(test.message))
    for typo in typos:
        engine.emit(warning(f"in the checker or interactor, {typo}", file=problem.files.spec))
    for language, names in in_doubt_by_language.items():
        engine.emit(_other_python_warning(language, names, prepared.loaded.workspace))
    for cause_of_skip, names in skipped.items():
        message = f"skipping {listed(names, 'and')}: {cause_of_skip.message}"
        engine.emit(warning(message, cause_of_skip.fix))


def _check_what_is_shown(prepared: PreparedProblem) -> None:
    """Checks the samples and documents. The imports take 10 ms, which many problems are spared."""
    engine, problem = prepared.engine, prepared.problem
    if problem.checking.checkers:
        from judge.statements.public_files import check_sample_outputs

        check_sample_outputs(prepared)
    if not has_single_output(problem.task):
        from judge.setting.dialogues import check_dialogues

        for diagnostic in check_dialogues(prepared):
            engine.emit(diagnostic)
    if len(problem.files.statements) > 1 or len(problem.files.editorials) > 1:
        from judge.statements.losses import hidden_documents

        for kind in get_args(Kind):
            for diagnostic in hidden_documents(problem, kind):
                engine.emit(diagnostic)


def assessed_results(
    prepared: PreparedProblem, solutions: Sequence[Solution]
) -> Generator[SubmissionResult, None, None]:
    """The solutions' results, each checked against what is expected of it."""
    expectations = {solution.program: solution.expectation for solution in solutions}
    scale = prepared.engine.settings.time_scale
    with closing(prepared.judge_own(list(expectations))) as results:
        for result in results:
            if result.verdict is Verdict.SKIPPED:
                yield result
                continue
            expectation = expectations[result.program]
            assessment = assess(result, expectation)
            if assessment.misses and scale > 1 and not (result.message or result.has_judge_error):
                held = prepared.rescored(result, under_unscaled_limit(result, expectation, scale))
                if not (second := assess(held, expectation)).misses:
                    result, assessment = held, second
            yield replace(result, assessment=assessment)


def orphaned_tests(workspace: Workspace) -> Iterator[Diagnostic]:
    """A complaint about each folder in the workspace's testdata/ that no problem uses."""
    used = {workspace.testdata_of(problem) for problem in workspace.problems}
    for entry in entries(workspace.root / "testdata") if workspace.root else ():
        if Path(entry.path) in used or not entry.is_dir():
            continue
        cause = f"no problem uses the tests in {shown(entry.path)}, so nothing checks them"
        fix = f"restore problems/{entry.name}, rename this folder after its problem, or delete it"
        names = (os.path.basename(name) for name, _ in files_below(entry.path))
        if os.path.exists(lock := os.path.join(entry.path, LOCK)):
            yield error(cause, fix, lock, status=Status.FAILED)
        elif any(name.endswith(".in") and not COPY_NAME.fullmatch(name) for name in names):
            yield warning(cause, fix)


def _lock_differences(prepared: PreparedProblem, check: LockCheck) -> Iterator[Diagnostic]:
    problem = prepared.problem
    for sentence in check.lock.changed_constants(problem.constants):
        yield note(f"{sentence} since the lock was made")
    yield from check.changed_tests()
    yield from check.not_yet_locked()
    unchanged = [
        (test.case, test.input)
        for test in prepared.tests
        if check.is_written_by_reference(test) and check.entry(test.name)
    ]
    try:
        printed = prepared.maker.ask_reference(unchanged, Status.FAILED)
    except Refusal as refusal:
        judged = {one.program for one in problem.authoring.solutions if one.is_accepted}
        if problem.authoring.reference not in judged:  # otherwise its verdict shows the failure
            yield from refusal.diagnostics
        printed = {}
    if printed:
        prepared.maker.check_reference_prints(printed.values(), Status.FAILED)
    check.compare(printed)
    yield from check.answer_drift()
    yield from check.harmless_drift()
    if any(test.case.generation for test in check.harmless_tests()):
        yield note(
            f"run `judge lock {problem.id}` and commit the lock, or a machine that lacks the old "
            "answers will take this for a change"
        )


def _may_need_other_python(result: SubmissionResult) -> bool:
    """Whether a package's solution is too slow under CPython, or not slow enough under PyPy."""
    assessment, problem = result.assessment, result.problem
    if not (assessment and assessment.misses and problem.authoring.timing):
        return False
    if result.language == "python":
        return assessment.surprise is not None and assessment.surprise.verdict is Verdict.TLE
    must_time_out = any(Verdict.TLE in rule.required for rule in assessment.expectation.rules)
    is_guess = result.language == "pypy" and problem.policy.build_rules.prefers_pypy
    return is_guess and must_time_out and result.verdict is Verdict.AC


def _other_python_warning(language: str, names: list[str], workspace: Workspace) -> Diagnostic:
    # An archive with a problems/ folder is a workspace, so the current folder's file may not count.
    config = shown(workspace.place_for_config)
    if language == "pypy":
        return warning(
            f"{listed(names, 'and')} may be too slow only under CPython",
            "if the contest used CPython, put `languages: {python: {extensions: [.py]}}` in "
            + config,
        )
    return warning(
        f"{listed(names, 'and')} may need PyPy, which most ICPC contests use for Python",
        f"install a PyPy that can run them, and have no entry for `python` in {config}",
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
