"""What --checker and --tolerance change about a problem."""

import os

from msgspec.structs import replace

from judge.cli.options import Options
from judge.cli.sources import source_program
from judge.core.diagnostics import BadInput
from judge.core.problem import Problem
from judge.core.programs import Compare, Comparison, JuryProgram
from judge.core.wording import suggestion


def with_checker(problem: Problem, given: Options) -> Problem:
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
