"""Holding a solution's results against what its setter expects."""

from math import isclose

from judge.core.problem import Expectation, Rule
from judge.core.results import Assessment, CaseResult, Submission
from judge.core.verdict import Verdict
from judge.core.wording import listed, points


def assess(submission: Submission, expectation: Expectation, *, scaled_up: bool) -> Assessment:
    if submission.has_judge_error:
        return Assessment(expectation, ("a judge error satisfies no expectation",))
    if submission.verdict is Verdict.CE:
        expected = any(Verdict.CE in rule.required for rule in expectation.rules)
        return Assessment(expectation, () if expected else ("it does not compile",))

    results = submission.cases
    wrong: list[str] = []
    too_fast: list[str] = []
    surprise = None
    for rule in expectation.rules:
        covered = [result for result in results if rule.cases is None or result.name in rule.cases]
        if forbidden := _first_forbidden(rule, covered):
            surprise = surprise or forbidden
            wrong.append(f"{forbidden.name} is {forbidden.verdict}, not {listed(rule.permitted)}")
        elif _lacks_required(rule, covered, submission.problem.complete):
            scope = f" in {rule.scope}" if rule.scope else ""
            misses = too_fast if Verdict.TLE in rule.required else wrong
            misses.append(f"no test{scope} is {listed(rule.required)}")

    score, wanted = submission.score, expectation.score
    if score is not None and wanted is not None and not isclose(score, wanted, abs_tol=1e-6):
        misses = too_fast if too_fast and score > wanted else wrong
        misses.append(f"it scores {points(score)}, not {points(wanted)}")
    excused = scaled_up and bool(too_fast) and not wrong
    return Assessment(expectation, (*wrong, *too_fast), surprise, excused)


def _first_forbidden(rule: Rule, results: list[CaseResult]) -> CaseResult | None:
    permitted = {*rule.permitted, Verdict.SKIPPED}
    return next((result for result in results if result.verdict not in permitted), None)


def _lacks_required(rule: Rule, results: list[CaseResult], complete: bool) -> bool:
    if not rule.required or any(result.verdict in rule.required for result in results):
        return False
    # The required verdict may belong to a test that was filtered out.
    return complete if rule.cases is None else len(results) == len(rule.cases)
