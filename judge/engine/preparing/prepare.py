"""Getting a problem ready to judge, which starts with its time limit.

A package may leave the limit to be inferred from its solutions' times. It may also say how far
from the limit those solutions must stay, which `thin_margins` checks.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from pathlib import Path

from msgspec.structs import replace

from judge.core.authoring import TestNames, Timing
from judge.core.diagnostics import BadInput, Diagnostic, note, warning
from judge.core.programs import Program
from judge.core.results import SubmissionResult, TestResult
from judge.core.verdict import Verdict
from judge.core.wording import duration
from judge.engine.engine import Engine
from judge.engine.events import ProblemStarted
from judge.engine.preparing.prepared import PreparedProblem, TestData
from judge.engine.preparing.programs import ProblemPrograms
from judge.workspace.loading import LoadedProblem

MEASURING_LIMIT = 30.0
"""The time limit under which solutions are measured."""

_QUICK_FAILURES = (Verdict.WA, Verdict.RTE, Verdict.MLE, Verdict.OLE, Verdict.JE)


def prepare(
    engine: Engine,
    loaded: LoadedProblem,
    solutions: Sequence[Program] = (),
    data: TestData = TestData.TRUSTED,
    hidden: Iterable[Path] = (),
) -> PreparedProblem:
    """Gets a problem ready to judge. Raises Refusal if its jury or its tests are at fault.

    `solutions` must include every solution that is a file, and may include others. If there are
    only a few, they are built together with the jury's programs. No program can read their
    folders, or the `hidden` paths.
    """
    if data is TestData.VALIDATED and loaded.problem.infers_time_limit:  # which may take minutes
        ProblemPrograms(engine, loaded).check_sources()
    loaded = _with_time_limit(engine, loaded, is_verifying=data is TestData.VALIDATED)
    if data is not TestData.NONE:
        limits = engine.settings.limits(loaded.problem)
        engine.emit(ProblemStarted(loaded.problem, limits, tuple(solutions)))
    return PreparedProblem(engine, loaded, solutions, data, hidden)


def time_limit_of(engine: Engine, loaded: LoadedProblem) -> float:
    """The unscaled limit in seconds. If a package states none, its solutions are timed."""
    return _with_time_limit(engine, loaded).problem.limits.time


def _with_time_limit(
    engine: Engine, loaded: LoadedProblem, *, is_verifying: bool = False
) -> LoadedProblem:
    """The problem with its time limit inferred, if it states none.

    The measurements are reused like any results, so the limit is the same from run to run. If
    every run failed, there is no limit to judge by, but verifying goes on to show those failures.
    """
    problem, timing = loaded.problem, loaded.problem.authoring.timing
    is_needed = not (engine.settings.time_limit or problem.is_output_only)
    if not (timing and timing.is_inferred and is_needed):
        return loaded
    whole = problem.whole
    generous = replace(
        whole,
        limits=replace(whole.limits, time=MEASURING_LIMIT),
        authoring=replace(whole.authoring, timing=None),
    )
    programs = list(dict.fromkeys(program for program, _ in timing.fast))
    measuring = replace(loaded, problem=generous)
    with PreparedProblem(engine, measuring, programs, TestData.TRUSTED) as prepared:
        results = list(prepared.judge_own(programs))

    times = _sound_times(results, timing)
    if not times:
        cause = f"{problem.id} has no time limit, and no solution could be run to infer one"
        if is_verifying and any(one.verdict in _QUICK_FAILURES for one in results):
            engine.emit(warning(f"{problem.id} has no time limit, and every timed run failed"))
            return replace(loaded, problem=replace(problem, limits=generous.limits))
        failures = "".join(f"\n{one.name}: {one.verdict}" for one in results)
        raise BadInput(cause + failures, "give one with --time-limit")
    seconds, name = max(times)
    limit = max(1, ceil(seconds * timing.headroom / timing.resolution)) * timing.resolution
    basis = f"{name} takes {duration(seconds)}, times {timing.headroom:g}"
    engine.emit(note(f"{problem.id}: inferred a time limit of {duration(limit)}; {basis}"))
    return replace(loaded, problem=replace(problem, limits=replace(problem.limits, time=limit)))


def _sound_times(results: list[SubmissionResult], timing: Timing) -> list[tuple[float, str]]:
    """The times to infer a limit from, each with its solution's name. No failed run gives one.

    A solution that fails anywhere is not what its folder says, so even its other runs count only
    if every solution fails.
    """
    sound = [one for one in results if not any(_has_failed(one, test) for test in one.tests)]
    for candidates in (sound, map(_without_failed_runs, results)):
        if times := [(time, one.name) for one in candidates for time in _slowest(one, timing.fast)]:
            return times
    return []


def _without_failed_runs(result: SubmissionResult) -> SubmissionResult:
    groups = (
        replace(group, tests=tuple(t for t in group.tests if not _has_failed(result, t)))
        for group in result.groups
    )
    return replace(result, groups=tuple(groups))


def _has_failed(result: SubmissionResult, test: TestResult) -> bool:
    """Whether a run got a verdict that the package does not allow its solution.

    That covers every TLE on a timed test, since a test is timed only if it may not time out.
    """
    own = (one for one in result.problem.authoring.solutions if one.program == result.program)
    rules = (rule for one in own for rule in one.expectation.rules)
    covering = (rule for rule in rules if rule.tests is None or test.name in rule.tests)
    is_unexpected = any(test.verdict not in rule.permitted for rule in covering)
    return is_unexpected and test.verdict is not Verdict.SKIPPED


def thin_margins(result: SubmissionResult, time_scale: float) -> Iterator[Diagnostic]:
    """Warnings for a solution that is nearer to the limit than its package allows.

    They are not errors, because they depend on the machine. A slow solution is measured against
    the limit as it was before it was scaled up.
    """
    timing, limit, path = result.problem.authoring.timing, result.limits.time, result.program.path
    if timing is None or not result.problem.is_whole:
        return
    for seconds in _slowest(result, () if timing.is_inferred else timing.fast):
        if seconds <= limit < seconds * timing.headroom:
            share = f"over 1/{timing.headroom:g} of the time limit"
            yield warning(f"it takes {duration(seconds)}, {share}", file=path)
    limit /= max(time_scale, 1.0)
    for seconds in _slowest(result, timing.slow):
        if limit < seconds < limit * timing.margin:
            wanted = f"should take {timing.margin:g} times the limit"
            yield warning(f"it takes {duration(seconds)}, but {wanted}", file=path)


def _slowest(
    result: SubmissionResult, scopes: tuple[tuple[Program, TestNames], ...]
) -> Iterator[float]:
    """The solution's longest time within each of the scopes that are its own."""
    for names in (names for program, names in scopes if program == result.program):
        covered = (test for test in result.tests if names is None or test.name in names)
        if times := [test.cpu_time for test in covered if test.cpu_time is not None]:
            yield max(times)
