"""From the results of a submission's groups to its own verdict and score."""

import re
from functools import partial

from msgspec.structs import replace

from judge.core.diagnostics import JudgeError, Refusal
from judge.core.grading import Grade, grade_tree
from judge.core.problem import Grading
from judge.core.results import Submission
from judge.core.run import find_fault
from judge.core.scoring import total_score
from judge.core.verdict import Verdict
from judge.core.wording import points, quoted
from judge.engine.builds import Builds

_GRADE = rb"\s*(AC|WA|RTE|TLE)\s+([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?)\s*"


def with_total(builds: Builds, submission: Submission) -> Submission:
    problem = submission.problem
    try:
        if problem.grading:
            return _graded(builds, submission, problem.grading)
        if not problem.scored:
            return submission
        score = total_score(problem, submission.groups)
        if problem.max_score is not None and score > problem.max_score + 1e-6:
            most = points(problem.max_score)
            raise JudgeError(f"the groups add up to {points(score)}, but the most is {most}")
        return replace(submission, score=score)
    except Refusal as failure:
        return replace(submission, verdict=Verdict.JE, message=str(failure))


def _graded(builds: Builds, submission: Submission, tree: Grading) -> Submission:
    """Graders may accept a submission that failed tests. Short of the best, that is PARTIAL."""
    problem = submission.problem
    results = {result.name: result for result in submission.cases}
    grades = grade_tree(tree, results, partial(_ask_grader, builds))
    top = grades[tree.name]
    if top.verdict is not Verdict.AC:
        verdict = submission.verdict if submission.verdict.failed else top.verdict
    elif problem.scored and top.score != (tree.lowest if problem.lower_is_better else tree.highest):
        verdict = Verdict.PARTIAL if problem.max_score or submission.verdict.failed else Verdict.AC
    else:
        verdict = Verdict.AC
    scores = {n: grade.score for n, grade in grades.items() if grade.verdict is Verdict.AC}
    if not problem.scored:
        return replace(submission, verdict=verdict)
    groups = tuple(replace(g, score=scores.get(g.name, 0.0)) for g in submission.groups)
    return replace(submission, verdict=verdict, score=scores.get(tree.name, 0.0), groups=groups)


def _ask_grader(builds: Builds, node: Grading, parts: list[Grade]) -> Grade:
    assert node.grader is not None
    grader, limits = builds.jury(node.grader), builds.engine.settings.jury_limits(builds.problem)
    runner = builds.engine.pool.spare()
    stdin = runner.folder / "results"
    stdin.write_text("".join(f"{part.verdict} {part.score!r}\n" for part in parts))
    run = runner.run(grader.command(limits, node.flags), str(stdin))
    if fault := find_fault(run, limits, grader.language.runtime):
        raise JudgeError(f"the grader {fault.message}")
    if found := re.fullmatch(_GRADE, run.stdout.head):
        return Grade(Verdict(found[1].decode()), float(found[2]))
    raise JudgeError(f"the grader printed {quoted(run.stdout.head)}, not a verdict and a score")
