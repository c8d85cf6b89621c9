"""Judging the user's solutions."""

from collections.abc import Callable, Sequence

from judge.core.diagnostics import BadInput
from judge.core.programs import Program
from judge.core.results import Submission
from judge.core.scoring import Skipping
from judge.engine.builds import Builds
from judge.engine.engine import Engine
from judge.engine.events import ProblemEnded, ProblemStarted, SubmissionJudged
from judge.engine.judging import Judging
from judge.engine.preparation import trusted_tests
from judge.engine.timing import with_time_limit
from judge.formats.loading import Loaded


def submit(
    engine: Engine,
    loaded: Loaded,
    programs: Sequence[Program],
    skipping: Skipping,
    record: Callable[[Submission, bytes], None] | None = None,
) -> None:
    """Always runs the solutions. `record` gets each result, with the source that was judged."""
    with engine.reporting():
        loaded = with_time_limit(engine, loaded)
        problem = loaded.problem
        builds = Builds(engine, loaded, programs)

        def deliver(submission: Submission) -> None:
            if record:
                record(submission, builds.source_of(submission.program))
            engine.emit(SubmissionJudged(submission))

        engine.emit(ProblemStarted(problem, engine.settings.limits(problem), tuple(programs)))
        builds.prepare(jury=problem.judges, solutions=programs)
        if usable := [program for program in programs if _is_usable(builds, program)]:
            Judging(builds, trusted_tests(builds), skipping, deliver).judge(usable)
    engine.emit(ProblemEnded())


def _is_usable(builds: Builds, program: Program) -> bool:
    """False, having said why, for a missing file, language or toolchain."""
    built = builds.solution(program)
    for diagnostic in built.diagnostics if isinstance(built, BadInput) else ():
        builds.engine.emit(diagnostic)
    return not isinstance(built, BadInput)
