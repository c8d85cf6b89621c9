"""The room on each side of the time limit."""

from collections.abc import Iterator
from math import ceil

from msgspec import Struct

from judge.core.diagnostics import Diagnostic, note, warning
from judge.core.results import SubmissionResult
from judge.core.verdict import Verdict
from judge.core.wording import duration
from judge.engine.running.judging import TestJudge
from judge.sandbox.runner import Runner
from judge.services.audit.context import AuditContext, finding

HEADROOM, MARGIN = 2.0, 1.5
"""Wanted below and above the limit. These are the ICPC package format's defaults."""
LEAST = 1.2
"""With less on either side, a verdict depends on the machine's mood."""
FOLLOWED = 2.5
"""A slow solution is stopped at this many times the limit."""


class _Time(Struct, frozen=True):
    submission: SubmissionResult
    seconds: float

    @property
    def share(self) -> float:
        """Of its language's limit."""
        return max(self.seconds, 0.001) / self.submission.limits.time

    def __str__(self) -> str:
        more = "over " if self.share >= FOLLOWED else ""
        seconds = min(self.seconds, FOLLOWED * self.submission.limits.time)
        return f"{self.submission.name} takes {more}{duration(seconds)}"


def check(context: AuditContext) -> Iterator[Diagnostic]:
    engine = context.engine
    timed = (_Time(s, r.cpu_time) for s in context.accepted for r in s.tests if r.cpu_time)
    right = max(timed, key=lambda time: time.share, default=None)
    if right is None:
        yield note("there is no accepted program to time")
        return
    followed = engine.map("timing", context.too_slow, lambda r, s: _follow(context, r, s))
    slow = min(filter(None, followed), key=lambda time: time.share, default=None)

    limit = engine.settings.limits(context.problem).time
    suggested = ceil(2 * HEADROOM * right.share * limit) / 2
    fix = f"set `time_limit: {suggested:g}s`"
    if slow and slow.share < FOLLOWED and suggested * MARGIN > slow.share * limit:
        fix = "no limit parts the two well: make the largest tests larger"
    yield note(f"the slowest right solution is {1 / right.share:.1f}x below the limit: {right}")
    if slow:
        above = f"{min(slow.share, FOLLOWED):.1f}x"
        yield note(f"the fastest slow solution is {above} above the limit: {slow}")
    yield note(f"suggested limit: {duration(suggested)}, the least with {HEADROOM:g}x to spare")
    for time, room, wanted in (
        (right, 1 / right.share, HEADROOM),
        (slow, slow and slow.share, MARGIN),
    ):
        if time and room and room < wanted:
            cause = f"{time}, too near the limit of {duration(time.submission.limits.time)}"
            yield (finding if room < LEAST else warning)(cause, fix, time.submission.program.path)
    context.facts["limits"] = {
        "slowest_accepted_ms": round(right.seconds * 1000, 1),
        "fastest_too_slow_ms": slow and round(slow.seconds * 1000, 1),
        "suggested_ms": suggested * 1000,
    }


def _follow(context: AuditContext, runner: Runner, submission: SubmissionResult) -> _Time | None:
    """Its time on its hardest test. None for one that only idles, which no limit would help."""
    hardest = max(submission.tests, key=lambda result: result.cpu_time or 0)
    if (hardest.cpu_time or 0) < submission.limits.time:
        is_idle = any(result.verdict is Verdict.TLE for result in submission.tests)
        return None if is_idle else _Time(submission, hardest.cpu_time or 0)
    usual = context.programs.built_plan(submission.program)
    plan = usual.with_time_limit(usual.limits.time * FOLLOWED, kill_factor=1.0)
    skipped = {r.name for r in submission.tests if r.verdict is Verdict.SKIPPED}
    tests = [test for test in context.tests if test.name in (hardest.name, *skipped)]
    seconds = 0.0
    for test in tests:
        seconds = max(seconds, TestJudge(plan).judge(runner, test).cpu_time or 0)
        if seconds >= plan.limits.time:
            break
    return _Time(submission, seconds)
