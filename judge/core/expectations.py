"""Checking a solution's results against what its setter expects."""

from collections import Counter

from msgspec.structs import replace

from judge.core.authoring import Expectation, Rule, ScoreRange
from judge.core.results import Assessment, SubmissionResult, TestResult
from judge.core.verdict import Verdict
from judge.core.wording import duration, listed, points, quoted


def assess(submission: SubmissionResult, expectation: Expectation) -> Assessment:
    """Lists each way in which a submission's results miss the expectation."""
    if submission.has_judge_error:
        return Assessment(expectation, ("a judge error satisfies no expectation",))
    if submission.verdict is Verdict.CE:
        expected = any(Verdict.CE in rule.required for rule in expectation.rules)
        return Assessment(expectation, () if expected else ("it does not compile",))

    results = submission.tests
    misses: list[str] = []
    surprise = None
    for rule in () if submission.verdict in expectation.sufficient else expectation.rules:
        covered = [result for result in results if rule.tests is None or result.name in rule.tests]
        if forbidden := _first_forbidden(rule, covered):
            surprise = surprise or forbidden
            misses.append(f"{forbidden.name} is {forbidden.verdict}, not {listed(rule.permitted)}")
        elif _lacks_required(rule, covered, submission.problem.is_whole):
            scope = f" in {rule.scope}" if rule.scope else ""
            misses.append(f"no test{scope} is {listed(rule.required)}")
        if rule.message and _lacks_message(rule, covered, submission.problem.is_whole):
            misses.append(f"the checker never says {quoted(rule.message)}")

    for wanted in expectation.scores:
        groups = {group.name: group.score for group in submission.groups}
        score = groups.get(wanted.group) if wanted.group else submission.score
        if score is not None and not wanted.low - 1e-6 <= score <= wanted.high + 1e-6:
            misses.append(
                f"{wanted.group or 'it'} scores {points(score)}, not {score_range(wanted)}"
            )
    if expectation.is_partial and submission.problem.is_whole and not _is_partial(submission):
        misses.append(_why_not_partial(submission))
    return Assessment(expectation, tuple(misses), surprise)


def under_unscaled_limit(
    submission: SubmissionResult, expectation: Expectation, scale: float
) -> list[TestResult]:
    """The tests' results, with a TLE for each run that may time out and broke the unscaled limit.

    `--time-scale` raises the limit so that correct solutions pass on a slow machine. It must not
    let a solution pass that is meant to time out.
    """
    limits = replace(submission.limits, time=submission.limits.time / scale)

    def rejudged(result: TestResult) -> TestResult:
        rules = (r for r in expectation.rules if r.tests is None or result.name in r.tests)
        may_time_out = all(Verdict.TLE in rule.permitted for rule in rules)
        is_late = (result.cpu_time or 0) > limits.time or (result.wall_time or 0) > limits.wall_time
        if result.verdict is Verdict.TLE or not (may_time_out and is_late):
            return result
        message = f"over the unscaled time limit of {duration(limits.time)}"
        return replace(result, verdict=Verdict.TLE, fraction=0.0, points=None, message=message)

    return list(map(rejudged, submission.tests))


def score_range(wanted: ScoreRange) -> str:
    """The range as text, such as "30" or "30 to 60"."""
    return points(wanted.low) + (f" to {points(wanted.high)}" if wanted.high > wanted.low else "")


def _is_partial(submission: SubmissionResult) -> bool:
    scoring = submission.problem.scoring
    if submission.verdict is Verdict.AC:
        return scoring.max_score is None
    # Without a score tree, a submission that fails one group gets its verdict, but may still score.
    return submission.verdict is Verdict.PARTIAL or (not scoring.tree and bool(submission.score))


def _why_not_partial(submission: SubmissionResult) -> str:
    if submission.verdict is Verdict.AC:
        return "it gets the full score"
    # The submission's one verdict would hide a TLE on the tests that it was written for.
    counts = Counter(test.verdict for test in submission.tests)
    tally = [f"{count:,} {verdict}" for verdict, count in counts.items()]
    return f"it is rejected: its tests give {listed(tally, 'and')}"


def _lacks_message(rule: Rule, results: list[TestResult], is_whole: bool) -> bool:
    return is_whole and not any(rule.message in (r.feedback or r.message) for r in results)


def _first_forbidden(rule: Rule, results: list[TestResult]) -> TestResult | None:
    permitted = {*rule.permitted, Verdict.SKIPPED}
    return next((result for result in results if result.verdict not in permitted), None)


def _lacks_required(rule: Rule, results: list[TestResult], is_whole: bool) -> bool:
    if not rule.required or any(result.verdict in rule.required for result in results):
        return False
    # The required verdict may belong to a test that was filtered out.
    return is_whole if rule.tests is None else len(results) == len(rule.tests)
