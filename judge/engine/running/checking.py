"""Checking one output, by a comparison or by the checkers; or a source, by a static validator."""

from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from judge.checkers.protocols import JuryExecutable
from judge.core.programs import Comparison
from judge.core.results import ACCEPTED, Outcome, TestResult
from judge.core.run import Output
from judge.core.verdict import Verdict
from judge.core.wording import printable
from judge.engine.plan import JudgePlan, JuryPlan, PreparedTest
from judge.engine.running.folders import empty_folder, saved, with_working_files
from judge.languages.executable import Executable
from judge.sandbox.runner import Runner
from judge.store.blobs import digest_of
from judge.store.cache import fingerprint

NEXT_PASS = "nextpass.in"
"""The file in which the jury leaves the next pass's input, if it wants another pass."""


def check_output(
    runner: Runner,
    jury: JuryPlan[Executable],
    test: PreparedTest,
    output: Output,
    known: dict[str, Outcome] | None = None,
) -> Outcome:
    """Checks a test's one output.

    Right solutions often print the same bytes, and a checker can be slower than they are, so what
    it says is kept in `known`.
    """
    if not jury.checking.checkers:
        return _compare(test.settings.comparison or jury.checking.comparison, test, output)
    key = None if known is None else fingerprint(test.key, _digest(output))
    if known and key in known:
        return known[key]
    outcome = ask_checkers(runner, jury, test, test.input.path, output, None)
    if known is not None and key and outcome.verdict is not Verdict.JE and test.is_intact():
        known[key] = outcome
    return outcome


def ask_checkers(
    runner: Runner,
    jury: JuryPlan[Executable],
    test: PreparedTest,
    stdin: str,
    output: Output,
    feedback_dir: Path | None,
) -> Outcome:
    """The first outcome that is not AC, or else the last checker's.

    `stdin` is what the solution read in this pass. A `feedback_dir` lasts from pass to pass.
    """
    settings, path = test.settings, saved(runner, output)
    outcome = ACCEPTED
    for built in jury.checking.checkers:
        if settings.only_checker in (None, built.program.name):
            checker = JuryExecutable.of(built, jury.limits)
            folder = feedback_dir or empty_folder(runner, "feedback")
            command = checker.command(stdin, path, test.answer.path, folder, settings)
            run = runner.run(command, path if checker.protocol == "icpc" else None)
            is_final = feedback_dir is None or not (feedback_dir / NEXT_PASS).exists()
            outcome = checker.outcome(run, folder, settings, is_final=is_final)
            if outcome.verdict is not Verdict.AC:
                break
    return outcome


def check_source(runner: Runner, plan: JudgePlan[Executable], test: PreparedTest) -> Outcome:
    """What the static validator says of the solution's source."""
    built, solution = plan.jury.checking.static_validator, plan.solution
    assert built is not None
    validator, folder = JuryExecutable.of(built, plan.jury.limits), empty_folder(runner, "feedback")
    args = [solution.language.package_code, solution.main_class or solution.source, f"{folder}/"]
    command = built.program.command(validator.limits, [*args, *test.settings.checker_args])
    command = with_working_files(runner, command, [solution.folder], writable=False)
    run = runner.run(replace(command, writable=(str(folder),)))
    return validator.outcome(run, folder, test.settings)


def judge_error(test: PreparedTest, failure: Exception) -> TestResult:
    return TestResult(test.name, Verdict.JE, message=printable(str(failure)))


def _compare(comparison: Comparison | None, test: PreparedTest, output: Output) -> Outcome:
    if comparison is None or (not output.path and _digest(output) == test.answer.digest):
        return ACCEPTED
    from judge.checkers.comparison import compare  # 3 ms, which an identical output is spared

    return compare(comparison, test.answer, output)


def _digest(output: Output) -> str:
    digest = digest_of(output.path) if output.path else sha256(output.head).hexdigest()
    if digest is None:
        raise OSError(f"cannot read {output.path}")
    return digest
