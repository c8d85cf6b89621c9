"""Time limits that a package leaves to be inferred from its solutions, and their margins."""

from collections.abc import Iterator
from math import ceil

from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Diagnostic, note, warning
from judge.core.problem import Problem
from judge.core.programs import Program
from judge.core.results import Submission
from judge.core.scoring import Skipping
from judge.core.verdict import Verdict
from judge.core.wording import duration
from judge.engine.builds import Builds
from judge.engine.engine import Engine
from judge.engine.judging import Judging
from judge.engine.preparation import trusted_tests
from judge.formats.loading import Loaded

LONGEST = 30.0
"""The time limit under which solutions are measured."""

Scopes = tuple[tuple[Program, frozenset[str] | None], ...]


def with_time_limit(engine: Engine, loaded: Loaded) -> Loaded:
    """The measurements are reused like any results, so the limit is the same from run to run."""
    problem = loaded.problem
    timing = problem.timing
    if (
        timing is None
        or not timing.is_inferred
        or engine.settings.time_limit
        or problem.output_only
    ):
        return loaded
    whole = problem.origin or problem
    generous = replace(whole, limits=replace(whole.limits, time=LONGEST), timing=None)
    builds = Builds(engine, replace(loaded, problem=generous))
    programs = list(dict.fromkeys(program for program, _ in timing.fast))
    if not builds.is_remote:
        builds.prepare(jury=whole.judges, solutions=programs)
    measured: list[Submission] = []
    tests = trusted_tests(builds)
    Judging(builds, tests, Skipping.AFTER_TLE, measured.append, reuse=True).judge(programs)

    finished = [s for s in measured if all(r.verdict is not Verdict.TLE for r in s.cases)]
    slowest = max(_slowest(finished, timing.fast), default=None, key=lambda found: found[1])
    if slowest is None:
        cause = f"{problem.id} has no time limit, and no solution could be run to infer one"
        raise BadInput(cause, "give one with --time-limit")
    submission, seconds = slowest
    limit = max(1, ceil(seconds * timing.headroom / timing.resolution)) * timing.resolution
    basis = f"{submission.name} takes {duration(seconds)}, times {timing.headroom:g}"
    engine.emit(note(f"{problem.id}: inferred a time limit of {duration(limit)}; {basis}"))
    return replace(loaded, problem=replace(problem, limits=replace(problem.limits, time=limit)))


def thin_margins(problem: Problem, submission: Submission) -> Iterator[Diagnostic]:
    """Only warnings, since they depend on the machine."""
    timing, limit = problem.timing, submission.limits.time
    if timing is None or not problem.complete:
        return
    for _, seconds in _slowest([submission], () if timing.is_inferred else timing.fast):
        if seconds <= limit < seconds * timing.headroom:
            cause = f"it takes {duration(seconds)}, over 1/{timing.headroom:g} of the time limit"
            yield warning(cause, file=submission.program.path)
    for _, seconds in _slowest([submission], timing.slow):
        if limit < seconds < limit * timing.margin:
            cause = (
                f"it takes {duration(seconds)}, but should take {timing.margin:g} times the limit"
            )
            yield warning(cause, file=submission.program.path)


def _slowest(submissions: list[Submission], scopes: Scopes) -> Iterator[tuple[Submission, float]]:
    for submission in submissions:
        for names in (names for program, names in scopes if program == submission.program):
            covered = (r for r in submission.cases if names is None or r.name in names)
            if times := [result.cpu_time for result in covered if result.cpu_time is not None]:
                yield submission, max(times)
