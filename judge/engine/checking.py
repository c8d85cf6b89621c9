"""Checking one output, by comparison or by the checkers."""

from hashlib import sha256
from pathlib import Path

from judge.core.results import ACCEPTED, Outcome
from judge.core.run import Output
from judge.core.verdict import Verdict
from judge.engine.folders import empty_folder, saved
from judge.engine.trial import Jury, Test
from judge.sandbox.runner import Runner
from judge.store.blobs import digest_of
from judge.store.cache import fingerprint

NEXT_PASS = "nextpass.in"


def check_output(
    runner: Runner, jury: Jury, test: Test, output: Output, known: dict[str, Outcome] | None = None
) -> Outcome:
    """For a problem of one pass. Right solutions often print the same bytes, and a checker can
    be slower than they are, so what it says is kept in `known`."""
    if not jury.checkers:
        return _compare(jury, test, output)
    key = None if known is None else fingerprint(test.key, _digest(output))
    if known and key in known:
        return known[key]
    outcome = ask_checkers(runner, jury, test, test.input.path, output, None)
    if known is not None and key and outcome.verdict is not Verdict.JE and test.is_intact():
        known[key] = outcome
    return outcome


def ask_checkers(
    runner: Runner, jury: Jury, test: Test, given: str, output: Output, desk: Path | None
) -> Outcome:
    """All must accept. `given` is this pass's input, and `desk` lasts from pass to pass."""
    rubric = test.case.rubric
    path = saved(runner, output)
    outcome = ACCEPTED
    for checker in jury.checkers:
        if rubric.only_checker in (None, checker.executable.name):
            folder = desk or empty_folder(runner, "desk")
            command = checker.command(given, path, test.answer.path, folder, rubric)
            run = runner.run(command, path if checker.protocol == "icpc" else None)
            is_final = desk is None or not (desk / NEXT_PASS).exists()
            outcome = checker.outcome(run, folder, rubric, is_final=is_final)
            if outcome.verdict is not Verdict.AC:
                break
    return outcome


def _compare(jury: Jury, test: Test, output: Output) -> Outcome:
    comparison = test.case.rubric.comparison or jury.comparison
    if comparison is None or (not output.path and _digest(output) == test.answer.digest):
        return ACCEPTED
    from judge.checkers.comparison import compare

    return compare(comparison, test.answer, output)


def _digest(output: Output) -> str:
    digest = digest_of(output.path) if output.path else sha256(output.head).hexdigest()
    if digest is None:
        raise OSError(f"cannot read {output.path}")
    return digest
