"""judge test"""

import os
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from judge.cli import options
from judge.cli.checker_choice import with_checker
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import load_or_bare
from judge.cli.sources import source_program
from judge.core.diagnostics import Diagnostic, note, refuse_if_any_error
from judge.core.programs import Program
from judge.core.scoring import Skipping
from judge.core.selection import check_patterns, narrow, samples
from judge.engine.submit import submit
from judge.formats import loose
from judge.formats.loading import Loaded
from judge.languages.debugging import debugging_terms


@click.command("test", cls=JudgingCommand)
@click.argument("source", type=options.PATH)
@options.problem
@click.option(
    "--tests",
    metavar="DIR",
    type=options.PATH,
    help="A folder of test files, instead of the samples.",
)
@click.option("--watch", is_flag=True, help="Judge again whenever a file is saved.")
@click.option("--debug", is_flag=True, help="Build with checks, and point at the failing line.")
@options.checker
@options.only
@options.language
@options.limits
@options.judging
@options.reports
def command(**given: Any) -> None:
    """Try a solution on the samples, or on loose test files.

    With no problem, the tests are those beside SOURCE and in test/, tests/ or samples/.

    \b
    Examples:
      judge test a.cpp
      judge test a.cpp --watch --debug
      judge test a.cpp -p domino-tiling --only sample/01
    """
    if given["watch"]:
        from judge.cli.watching import on_each_save

        on_each_save(given, lambda: Invocation(given, "tests").perform(_test))
    Invocation(given, "tests").run(_test)


def _test(invocation: Invocation) -> None:
    given = invocation.options
    program = source_program(given["source"], given["language"])
    loaded = _load(invocation, program)
    if given["debug"]:
        program = replace(program, debug=True)
        invocation.emit(note(f"debugging: {debugging_terms(loaded.catalog.language_of(program))}"))
    problem = with_checker(loaded.problem, given)
    check_patterns([problem], given["only"])
    problem = narrow(problem, given["only"])
    submit(invocation.engine, replace(loaded, problem=problem), [program], Skipping.NEVER)


def _load(invocation: Invocation, program: Program) -> Loaded:
    given = invocation.options
    tests = None if given["tests"] is None else Path(os.path.abspath(given["tests"]))
    loaded = load_or_bare(invocation, program, tests)
    if tests is None and loaded.problem.format != "loose":
        return loaded if given["only"] else replace(loaded, problem=samples(loaded.problem))

    found: list[Diagnostic] = []
    endings = loaded.catalog.extensions
    cases = (
        loose.tests_in(tests, found) if tests else loose.tests_near(program.path, endings, found)
    )
    problem = loose.with_tests(loaded.problem, cases, found)
    refuse_if_any_error(found)
    invocation.emit_all(found)
    return replace(loaded, problem=problem)
