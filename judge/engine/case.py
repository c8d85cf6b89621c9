"""Judging one test: run, then the verdict of the run, then the check of its output."""

import os
from collections.abc import Sequence
from hashlib import sha256

from msgspec import Struct

from judge.checkers.outcome import ACCEPTED, Outcome
from judge.checkers.protocols import Helper, check
from judge.core.diagnostics import JudgeError
from judge.core.limits import KILL_FACTOR, Limits
from judge.core.problem import Comparison
from judge.core.results import CaseResult
from judge.core.run import Output, Run, find_fault, is_borderline
from judge.core.verdict import Verdict
from judge.core.wording import beginning, ending, printable
from judge.engine.testset import Test
from judge.languages.executable import Executable
from judge.sandbox.command import Command
from judge.sandbox.runner import Runner
from judge.store.blobs import digest_of
from judge.store.cache import fingerprint


class Trial(Struct, frozen=True):
    """All that is the same for each test of one submission."""

    solution: Executable
    limits: Limits
    checker: Comparison | Helper
    command: Command
    outcomes: dict[str, Outcome] | None = None
    """What a custom checker has said of outputs before, if that may be used again."""

    @classmethod
    def of(cls, solution: Executable, limits: Limits, checker: Comparison | Helper) -> "Trial":
        return cls(solution, limits, checker, solution.command(limits, overtime=KILL_FACTOR))


def judge_case(runner: Runner, trial: Trial, test: Test) -> CaseResult:
    return judge_cases(runner, trial, [test])[0]


def judge_cases(runner: Runner, trial: Trial, tests: Sequence[Test]) -> list[CaseResult]:
    """The results of the first test, and of as many more as the runner took in its stride."""
    try:
        runs = runner.run_several(trial.command, [test.input.path for test in tests])
    except JudgeError as failure:
        return [_judge_error(tests[0], failure)]
    results = []
    # The last comes first, because a long output lasts only until the runner is used again.
    for test, run in reversed(list(zip(tests, runs, strict=False))):
        try:
            results.append(_judge(runner, trial, test, run))
        except (JudgeError, OSError) as failure:
            results.append(_judge_error(test, failure))
    return results[::-1]


def _judge_error(test: Test, failure: Exception) -> CaseResult:
    return CaseResult(test.case.name, Verdict.JE, message=printable(str(failure)))


def _judge(runner: Runner, trial: Trial, test: Test, run: Run) -> CaseResult:
    limits, runtime = trial.limits, trial.solution.language.runtime
    fault = find_fault(run, limits, runtime)
    borderline = is_borderline(run, limits)
    if borderline and fault and fault.verdict is Verdict.TLE:
        run = runner.run(trial.command, test.input.path, alone=True)
        fault = find_fault(run, limits, runtime)
    outcome = Outcome(fault.verdict, fault.message) if fault else _check(runner, trial, test, run)

    accepted = outcome.verdict is Verdict.AC
    if not accepted and not _is_undisturbed(trial, test):
        raise JudgeError("the test or the cache was changed while it was in use; run again")
    return CaseResult(
        test.case.name,
        outcome.verdict,
        outcome.fraction,
        run.cpu_time,
        run.wall_time,
        run.memory,
        outcome.message,
        output="" if accepted else beginning(run.stdout.head, lines=12, width=100),
        stderr="" if accepted else _stderr(trial, run),
        borderline=borderline,
    )


def _check(runner: Runner, trial: Trial, test: Test, run: Run) -> Outcome:
    if isinstance(trial.checker, Helper):
        return _ask_checker(runner, trial.checker, trial.outcomes, test, run.stdout)
    if _is_known_as(run.stdout, test.answer.digest):
        return ACCEPTED
    from judge.checkers.comparison import compare

    return compare(trial.checker, test.answer, run.stdout)


def _ask_checker(
    runner: Runner, checker: Helper, known: dict[str, Outcome] | None, test: Test, output: Output
) -> Outcome:
    """Right solutions often print the same bytes, and a checker can be slower than they are."""
    if known is None:
        return check(runner, checker, test.input, test.answer, output)
    digest = digest_of(output.path) if output.path else sha256(output.head).hexdigest()
    key = fingerprint(test.key, digest)
    outcome = known.get(key) or check(runner, checker, test.input, test.answer, output)
    if digest and outcome.verdict is not Verdict.JE and test.is_intact():
        known[key] = outcome
    return outcome


def _is_known_as(output: Output, digest: str) -> bool:
    """A short output that is the answer byte for byte needs no file to be opened."""
    return not output.path and sha256(output.head).hexdigest() == digest


def _is_undisturbed(trial: Trial, test: Test) -> bool:
    programs = [trial.solution]
    programs += [trial.checker.executable] if isinstance(trial.checker, Helper) else []
    sources = (os.path.join(program.folder, program.source) for program in programs)
    return test.is_intact() and all(map(os.path.exists, sources))


def _stderr(trial: Trial, run: Run) -> str:
    return ending(run.stderr.replace(os.fsencode(f"{trial.solution.folder}/"), b""))
