"""Which tests count, and what they add up to.

Tests finish in any order, and some run before it is known that they were not needed. The
scorecard ignores those, so the outcome never depends on the number of workers.
"""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from math import fsum

from judge.core.problem import Group, Problem, Scoring
from judge.core.results import CaseResult, GroupResult
from judge.core.verdict import Verdict


class Skipping(Enum):
    NEVER = auto()
    AFTER_TLE = auto()
    """The rest of a group after a TLE."""
    AFTER_FAILURE = auto()
    """The rest of a group after any failure, and groups that require a failed one."""


class Scorecard:
    def __init__(self, problem: Problem, skipping: Skipping) -> None:
        self._problem = problem
        self._skipping = skipping
        self._requirements = problem.requirements()
        self._results: dict[str, CaseResult] = {}
        self._failed: set[str] = set()
        self._last_needed: dict[str, int] = {}

    def is_needed(self, group: Group, position: int) -> bool:
        """False for a test that the results so far have made needless."""
        last = self._last_needed.get(group.name, position)
        return position <= last and not self._is_skipped(group)

    def record(self, group: Group, position: int, result: CaseResult) -> None:
        self._results[result.name] = result
        if self._fails(result):
            self._failed.add(group.name)
            if self._closes(group, result):
                self._last_needed[group.name] = min(
                    position, self._last_needed.get(group.name, position)
                )

    def groups(self) -> tuple[GroupResult, ...]:
        return tuple(self._settle(group) for group in self._problem.groups)

    def _fails(self, result: CaseResult) -> bool:
        """To the ICPC format, an output that earns part of the score is accepted."""
        is_accepted = result.verdict is Verdict.PARTIAL and self._problem.format == "icpc"
        return result.verdict.failed and not is_accepted

    def _closes(self, group: Group, result: CaseResult) -> bool:
        if self._skipping is Skipping.NEVER or group.is_exhaustive or not self._fails(result):
            return False
        if self._skipping is Skipping.AFTER_TLE and result.verdict is not Verdict.TLE:
            return False
        if not group.points or group.scoring is Scoring.ALL:
            return True
        return group.scoring is Scoring.MIN and result.fraction == 0

    def _is_blocked(self, group: Group) -> bool:
        return not self._failed.isdisjoint(self._requirements[group.name])

    def _is_skipped(self, group: Group) -> bool:
        return self._skipping is Skipping.AFTER_FAILURE and self._is_blocked(group)

    def _settle(self, group: Group) -> GroupResult:
        results = []
        closed = self._is_skipped(group)
        for case in group.cases:
            result = None if closed else self._results.get(case.name)
            results.append(result or CaseResult(case.name, Verdict.SKIPPED))
            closed = closed or (result is not None and self._closes(group, result))
        score = None
        if self._problem.scored:
            score = 0.0 if self._is_blocked(group) else _score(group, results)
        verdict = first_failure(result.verdict for result in results)
        return GroupResult(group.name, verdict, score, tuple(results))


def first_failure(verdicts: Iterable[Verdict]) -> Verdict:
    """The first verdict that is a failure; else AC, unless nothing was judged."""
    overall = Verdict.SKIPPED
    for verdict in verdicts:
        if verdict.failed:
            return verdict
        if verdict is Verdict.AC:
            overall = verdict
    return overall


def total_score(problem: Problem, results: Sequence[GroupResult]) -> float:
    pairs = [pair for pair in zip(problem.groups, results, strict=True) if pair[0].counts]
    scores = [result.score or 0.0 for _, result in pairs]
    if problem.total is Scoring.ALL:
        passed = all(r.verdict is Verdict.AC and r.score == group.points for group, r in pairs)
        return (problem.max_score or 0.0) if passed else 0.0
    return min(scores, default=0.0) if problem.total is Scoring.MIN else sum(scores)


def _score(group: Group, results: list[CaseResult]) -> float:
    if group.scoring is Scoring.ALL:
        return group.points if all(result.verdict is Verdict.AC for result in results) else 0.0
    is_sum = group.scoring is Scoring.SUM
    share = group.points / len(results) if is_sum else group.points
    scores = [
        _earned(result, share if case.rubric.worth is None or not is_sum else case.rubric.worth)
        for case, result in zip(group.cases, results, strict=True)
    ]
    return round(fsum(scores), 9) if is_sum else min(scores)


def _earned(result: CaseResult, worth: float) -> float:
    if result.points is not None:
        return result.points
    return worth * result.fraction if result.fraction else 0.0  # it may be worth infinitely much
