"""Trying a solution on a few tests: the samples, those that are chosen, or loose files."""

from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import Diagnostic, note, refuse_if_any_error
from judge.core.problem import Problem
from judge.core.programs import Program
from judge.core.results import RefusedSource, SubmissionResult
from judge.core.scoring import Skipping
from judge.core.selection import check_patterns, narrow, samples
from judge.engine.engine import Engine
from judge.engine.preparing.prepared import PreparedProblem
from judge.formats import loose
from judge.formats.loading import LoadedProblem
from judge.languages.debugging import debugging_terms
from judge.services.checker_choice import with_checker
from judge.services.lookup import load_for
from judge.services.submit import submit


class TestChoice(Struct, frozen=True):
    """Which tests to try a solution on, and how to check them. The default is the samples."""

    problem: str | None = None
    folder: Path | None = None
    """A folder of loose tests."""
    patterns: Sequence[str] = ()
    checker: str | None = None
    tolerance: float | None = None


def try_out(
    engine: Engine, program: Program, choice: TestChoice
) -> Generator[SubmissionResult | RefusedSource, None, None]:
    """Judges the solution on every chosen test, and records nothing."""
    loaded = load_for(engine, program, choice.problem, choice.folder)
    problem = _with_chosen_tests(engine, loaded, program, choice)
    if program.debug:
        engine.emit(note(f"debugging: {debugging_terms(loaded.catalog.language_of(program))}"))
    problem = with_checker(problem, choice.checker, choice.tolerance)
    check_patterns([problem], choice.patterns)
    loaded = replace(loaded, problem=narrow(problem, choice.patterns))
    return submit(
        engine, loaded, [program], partial(PreparedProblem.judge, skipping=Skipping.NEVER)
    )


def _with_chosen_tests(
    engine: Engine, loaded: LoadedProblem, program: Program, choice: TestChoice
) -> Problem:
    if choice.folder is None and loaded.problem.files.spec:
        return loaded.problem if choice.patterns else samples(loaded.problem)
    diagnostics: list[Diagnostic] = []
    if choice.folder:
        cases = loose.tests_in(choice.folder, diagnostics, program.path, engine.cache)
    else:
        cases = loose.tests_near(program.path, loaded.catalog.extensions, diagnostics, engine.cache)
    problem = loose.with_tests(loaded.problem, cases, diagnostics)
    refuse_if_any_error(diagnostics)
    for diagnostic in diagnostics:
        engine.emit(diagnostic)
    return problem
