"""Heuristic problems, whose spec has an `objective`."""

from msgspec.structs import replace

from judge.core.problem import Objective, Problem, Scoring
from judge.core.testcases import Aggregation, ScoreScale, by_name
from judge.parsing.fields import Field


def with_objective(problem: Problem, spec: Field) -> Problem:
    """The problem, scored by the sum of its tests' raw scores if the spec has an objective."""
    objective = spec["objective"].choice(list(Objective), None)
    if objective is None:
        return problem
    if not (problem.checking.checkers or problem.task.interactor):
        spec["objective"].error("nothing would give the scores", "add a `checker` program")
    for group in spec["groups"].entries().values():
        for key in ("points", "score", "requires", "checker_max_score"):
            if group[key]:
                group[key].error(
                    "with an `objective`, a score is what the checker gives", "remove it"
                )
    tests = (
        replace(case, settings=replace(case.settings, scale=ScoreScale.UNBOUNDED))
        for case in problem.tests.values()
    )
    groups = (replace(g, aggregation=Aggregation.SUM, is_exhaustive=True) for g in problem.groups)
    return replace(
        problem,
        objective=objective,
        tests=by_name(tests),
        groups=tuple(groups),
        scoring=Scoring(is_scored=True, lower_is_better=objective is Objective.MINIMIZE),
    )
