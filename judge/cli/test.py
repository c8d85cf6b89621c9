"""judge test"""

import os
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from judge.cli import options
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import load
from judge.cli.sources import problem_for, source_program
from judge.core.diagnostics import BadInput, Diagnostic, refuse_if_any_error
from judge.core.problem import Problem
from judge.core.programs import Compare, Comparison, JuryProgram, Program
from judge.core.scoring import Skipping
from judge.core.selection import check_patterns, narrow, samples
from judge.core.wording import suggestion
from judge.engine.submit import submit
from judge.formats import loose
from judge.formats.loading import Loaded
from judge.formats.workspace import find_workspace
from judge.languages.catalog import load_catalog
from judge.parsing import values


@click.command("test", cls=JudgingCommand)
@click.argument("source")
@options.problem
@click.option("--tests", metavar="DIR", help="A folder of test files, instead of the samples.")
@click.option(
    "--checker", metavar="NAME", help="tokens, lines, unordered-lines, exact, or a program."
)
@click.option(
    "--tolerance",
    type=options.Value("number", values.number),
    help="Accept numbers within this absolute or relative error.",
)
@options.only
@options.language
@options.limits
@options.judging
def command(**given: Any) -> None:
    """Try a solution on the samples, or on loose test files.

    With no problem, the tests are those beside SOURCE and in test/, tests/ or samples/.

    \b
    Examples:
      judge test a.cpp
      judge test a.cpp -p domino-tiling --only sample/01
    """
    Invocation(given, "tests").run(_test)


def _test(invocation: Invocation) -> None:
    given = invocation.options
    program = source_program(given["source"], given["language"])
    loaded = _load(invocation, program)
    problem = _with_checker(loaded.problem, given)
    check_patterns([problem], given["only"])
    problem = narrow(problem, given["only"])
    submit(invocation.engine, replace(loaded, problem=problem), [program], Skipping.NEVER)


def _load(invocation: Invocation, program: Program) -> Loaded:
    given = invocation.options
    tests = None if given["tests"] is None else Path(os.path.abspath(given["tests"]))
    if folder := problem_for(program, given):
        loaded = load(invocation, folder)
        if tests is None:
            return loaded if given["only"] else replace(loaded, problem=samples(loaded.problem))
    else:
        workspace = find_workspace()
        problem = loose.bare_problem(tests or program.path.parent)
        loaded = Loaded(problem, workspace, load_catalog(workspace.config, invocation.engine.yaml))

    found: list[Diagnostic] = []
    endings = loaded.catalog.extensions
    cases = (
        loose.tests_in(tests, found) if tests else loose.tests_near(program.path, endings, found)
    )
    problem = loose.with_tests(loaded.problem, cases, found)
    refuse_if_any_error(found)
    invocation.emit_all(found)
    return replace(loaded, problem=problem)


def _with_checker(problem: Problem, given: options.Options) -> Problem:
    name, tolerance = given["checker"], given["tolerance"]
    if name is None and tolerance is None:
        return problem
    if problem.format == "icpc" or problem.passes > 1:
        raise BadInput("this problem's way of checking cannot be replaced", "leave the option out")
    if name in list(Compare):
        problem = replace(problem, checkers=(), comparison=Comparison(Compare(name)))
    elif name is not None and ("." in name or os.path.exists(name)):
        problem = replace(problem, checkers=(JuryProgram(source_program(name)),))
    elif name is not None:
        raise BadInput(f"no checker is called `{name}`", suggestion(name, list(Compare)))
    if tolerance is None:
        return problem
    if problem.checkers or not problem.comparison or problem.comparison.mode is not Compare.TOKENS:
        raise BadInput("a tolerance works only with tokens", "add --checker tokens")
    tolerances = {"absolute_tolerance": tolerance, "relative_tolerance": tolerance}
    return replace(problem, comparison=replace(problem.comparison, **tolerances))
