"""What --checker and --tolerance change about a problem."""

import os

from msgspec.structs import replace

from judge.core.diagnostics import BadInput
from judge.core.problem import Problem
from judge.core.programs import Compare, Comparison, JuryProgram
from judge.core.wording import suggestion
from judge.services.lookup import source_program


def with_checker(problem: Problem, name: str | None, tolerance: float | None) -> Problem:
    """The problem with another checker or tolerance.

    `name` is a built-in comparison's name, or a checker program's path.
    """
    if name is None and tolerance is None:
        return problem
    if problem.policy.checking_is_fixed or problem.task.passes > 1:
        raise BadInput("this problem's way of checking cannot be replaced", "leave the option out")
    checking = problem.checking
    if name in list(Compare):
        checking = replace(checking, checkers=(), comparison=Comparison(Compare(name)))
    elif name is not None and ("." in name or os.path.exists(name)):
        checking = replace(checking, checkers=(JuryProgram(source_program(name)),))
    elif name is not None:
        raise BadInput(f"no checker is called `{name}`", suggestion(name, list(Compare)))
    if tolerance is not None:
        comparison = checking.comparison
        if checking.checkers or not comparison or comparison.mode is not Compare.TOKENS:
            raise BadInput("a tolerance works only with tokens", "add --checker tokens")
        comparison = replace(comparison, absolute_tolerance=tolerance, relative_tolerance=tolerance)
        checking = replace(checking, comparison=comparison)
    return replace(problem, checking=checking)
