"""Running custom checkers and validators, in the testlib and ICPC protocols."""

import re
import signal
from pathlib import Path

from msgspec import Struct

from judge.checkers.outcome import Outcome
from judge.core.diagnostics import JudgeError
from judge.core.limits import Limits
from judge.core.problem import Protocol
from judge.core.run import Output, Run, describe_exit, find_fault
from judge.core.verdict import Verdict
from judge.core.wording import beginning, ending, quoted
from judge.languages.executable import Executable
from judge.parsing.text import chunks
from judge.sandbox.runner import Runner
from judge.store.blobs import Blob

TESTLIB_OK, TESTLIB_WRONG, TESTLIB_FAIL, TESTLIB_POINTS = 0, (1, 2), 3, 7
ICPC_OK, ICPC_WRONG = 42, 43
CRASHED, ASSERTION_FAILED = 70, 71
"""How the guards in languages/jury exit after an uncaught exception."""

_TESTLIB_PREFIX = r"^(?:ok|wrong answer|wrong output format|FAIL)(?: |$)"
_FRACTION = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"


class Helper(Struct, frozen=True):
    """A jury program that is ready to run."""

    executable: Executable
    protocol: Protocol
    limits: Limits


def check(runner: Runner, checker: Helper, test: Blob, answer: Blob, output: Output) -> Outcome:
    saved = _save(output, runner.folder / "output")
    if checker.protocol == "testlib":
        files = [test.path, saved, answer.path]
        run = runner.run(checker.executable.command(checker.limits, files, reads=files))
    else:
        files = [test.path, answer.path]
        args = [*files, f"{runner.scratch}/"]
        run = runner.run(checker.executable.command(checker.limits, args, reads=files), saved)
    if cause := _breakdown(checker, run):
        return _judge_error(checker, cause, run)
    if checker.protocol == "testlib":
        return _testlib_outcome(checker, run)
    return _icpc_outcome(checker, run, runner.scratch)


def validate(runner: Runner, validator: Helper, test: Blob, args: tuple[str, ...]) -> str | None:
    """Says why the input is not valid. Raises JudgeError if the validator cannot tell."""
    run = runner.run(validator.executable.command(validator.limits, args), test.path)
    asserted = run.exit_code in (ASSERTION_FAILED, -signal.SIGABRT) and not run.stopped_by
    if not asserted and (cause := _breakdown(validator, run)):
        raise JudgeError(_judge_error(validator, cause, run).message)
    if run.exit_code == (TESTLIB_OK if validator.protocol == "testlib" else ICPC_OK):
        return None
    said = ending(run.stderr) or beginning(run.stdout.head, 12)
    return re.sub(_TESTLIB_PREFIX, "", said) or f"the validator {describe_exit(run.exit_code)}"


def _save(output: Output, path: Path) -> str:
    with output.open() as source, path.open("wb") as target:
        target.writelines(chunks(source))
    return str(path)


def _breakdown(helper: Helper, run: Run) -> str | None:
    """What went wrong with the program itself, whatever its protocol."""
    fault = find_fault(run, helper.limits, helper.executable.language.runtime)
    if fault and (fault.verdict is not Verdict.RTE or run.exit_code < 0):
        return fault.message
    return "crashed" if run.exit_code in (CRASHED, ASSERTION_FAILED) else None


def _judge_error(helper: Helper, cause: str, run: Run) -> Outcome:
    return Outcome(Verdict.JE, f"{helper.executable.name} {cause}\n{ending(run.stderr)}".strip())


def _testlib_outcome(checker: Helper, run: Run) -> Outcome:
    message = re.sub(_TESTLIB_PREFIX, "", beginning(run.stderr or run.stdout.head, 12))
    if run.exit_code == TESTLIB_OK:
        return Outcome(Verdict.AC, message, 1.0)
    if run.exit_code in TESTLIB_WRONG:
        return Outcome(Verdict.WA, message or "the checker gave no reason")
    if run.exit_code == TESTLIB_FAIL:
        return Outcome(Verdict.JE, f"{checker.executable.name} blames the jury: {message}")
    if run.exit_code != TESTLIB_POINTS:
        cause = f"{describe_exit(run.exit_code)}, which the testlib protocol does not know"
        hint = "; does it need `protocol: icpc`?" * (run.exit_code in (ICPC_OK, ICPC_WRONG))
        return _judge_error(checker, cause + hint, run)
    found = re.search(rb"^points[ \t]+(\S+)[ \t]*(.*)", run.stderr, re.MULTILINE)
    if not found:
        return _judge_error(checker, "exited with code 7, but did not print `points X`", run)
    return _scored(checker, run, found[1], beginning(found[2]))


def _icpc_outcome(checker: Helper, run: Run, feedback: Path) -> Outcome:
    said = _feedback(feedback, "judgemessage.txt") or _feedback(feedback, "teammessage.txt")
    message = beginning(said or run.stderr, 12)
    if run.exit_code == ICPC_WRONG:
        return Outcome(Verdict.WA, message or "the checker gave no reason")
    if run.exit_code != ICPC_OK:
        return _judge_error(checker, f"{describe_exit(run.exit_code)}, not 42 or 43", run)
    for name in ("score_multiplier.txt", "score.txt"):
        if (score := _feedback(feedback, name)) is not None:
            return _scored(checker, run, score.strip(), message)
    return Outcome(Verdict.AC, message, 1.0)


def _feedback(folder: Path, name: str) -> bytes | None:
    try:
        with (folder / name).open("rb") as file:
            return file.read(1 << 16)
    except OSError:
        return None


def _scored(checker: Helper, run: Run, score: bytes, message: str) -> Outcome:
    if not (re.fullmatch(_FRACTION.encode(), score) and 0 <= float(score) <= 1):
        cause = f"gave the score {quoted(score)}, which is not a fraction from 0 to 1"
        return _judge_error(checker, cause, run)
    fraction = float(score)
    return Outcome(Verdict.AC if fraction == 1 else Verdict.PARTIAL, message, fraction)
