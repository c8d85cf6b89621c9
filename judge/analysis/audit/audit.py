"""Running the checks of an audit, one after another."""

from collections.abc import Callable, Collection, Iterator

from msgspec.structs import replace

from judge.analysis.audit import bounds, checker, data, margins, validator, weak_tests
from judge.analysis.audit.subject import Subject, finding
from judge.core.diagnostics import Diagnostic, warning
from judge.core.problem import Solution
from judge.core.results import Submission
from judge.core.scoring import Skipping
from judge.core.verdict import Verdict
from judge.engine.builds import Builds
from judge.engine.engine import Engine
from judge.engine.events import ProblemStarted
from judge.engine.judging import Judging
from judge.engine.preparation import validated_tests
from judge.engine.timing import with_time_limit
from judge.engine.validation import Validation
from judge.formats.loading import Loaded

CHECKS: dict[str, Callable[[Subject], Iterator[Diagnostic]]] = {
    "duplicates": data.duplicates,
    "validator": validator.check,
    "bounds": bounds.check,
    "checker": checker.check,
    "limits": margins.check,
    "generators": data.repeatability,
    "mutants": weak_tests.check,
}


def audit(
    engine: Engine, loaded: Loaded, chosen: Collection[str], seconds: float
) -> dict[str, object]:
    """Emits the findings, and gives facts for the JSON report."""
    loaded = with_time_limit(engine, loaded)
    engine.emit(ProblemStarted(loaded.problem, engine.settings.limits(loaded.problem), ()))
    subject = _subject(engine, loaded, seconds)
    counts = {}
    for name, check in CHECKS.items():
        if name in chosen:
            counts[name] = 0
            for diagnostic in check(subject):
                counts[name] += diagnostic.level == "error"
                if diagnostic.level == "note":
                    diagnostic = replace(diagnostic, message=f"{name}: {diagnostic.message}")
                engine.emit(diagnostic)
    return {"findings": counts, **subject.facts}


def _subject(engine: Engine, loaded: Loaded, seconds: float) -> Subject:
    right = [solution.program for solution in loaded.problem.solutions if solution.is_accepted]
    problem = replace(loaded.problem, reference=loaded.problem.reference or next(iter(right), None))
    builds = Builds(engine, replace(loaded, problem=problem))
    slow = [solution.program for solution in problem.solutions if _is_too_slow(solution)]
    builds.prepare(jury=problem.jury, solutions=right + slow)
    validation = Validation(builds)
    tests = validated_tests(builds, validation)
    judged: list[Submission] = []
    Judging(builds, tests, Skipping.AFTER_TLE, judged.append, reuse=True).judge(right + slow)

    for submission in judged:
        path = submission.program.path
        if submission.verdict is Verdict.SKIPPED:
            engine.emit(warning(f"this is left out: {submission.message}", file=path))
        elif submission.program in right and submission.verdict not in (
            Verdict.AC,
            Verdict.PARTIAL,
        ):
            cause = f"this is meant to be accepted, but gets {submission.verdict}"
            engine.emit(finding(cause, f"see `judge verify {problem.id}`", path))
    accepted = [s for s in judged if s.program in right and s.verdict is Verdict.AC]
    too_slow = [s for s in judged if s.program in slow and _fails_only_by_time(s)]
    return Subject(builds, loaded, tests, validation.validators, accepted, too_slow, seconds, {})


def _is_too_slow(solution: Solution) -> bool:
    return any(Verdict.TLE in rule.required for rule in solution.expectation.rules)


def _fails_only_by_time(submission: Submission) -> bool:
    failures = {result.verdict for result in submission.cases if result.verdict.failed}
    return not submission.message and failures <= {Verdict.TLE}
