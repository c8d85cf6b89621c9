"""Judging one test: run, then the verdict of the run, then the check of its output."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import JudgeError
from judge.core.results import CaseResult, Outcome, Picture
from judge.core.run import Output, Run, find_fault, is_borderline
from judge.core.verdict import Verdict
from judge.core.wording import beginning, ending, printable
from judge.engine.checking import NEXT_PASS, ask_checkers, check_output
from judge.engine.drawing import draw
from judge.engine.folders import among_files, empty_folder, saved
from judge.engine.trial import Test, Trial
from judge.languages.debugging import explain_crash
from judge.sandbox.command import Command
from judge.sandbox.runner import Runner


class _Pass(Struct, frozen=True):
    outcome: Outcome
    run: Run
    borderline: bool = False
    transcript: str = ""
    picture: Picture | None = None


def can_batch(trial: Trial, *tests: Test) -> bool:
    """Whether the tests are plain runs of one command, checked with no other program."""
    if trial.jury.helpers or trial.visualizer or _works_on_a_copy(trial):
        return False
    return not any(test.case.rubric.args or test.case.rubric.files for test in tests)


def judge_case(runner: Runner, trial: Trial, test: Test) -> CaseResult:
    try:
        if test.case.rubric.is_static:
            return _judge_source(runner, trial, test)
        return _result(trial, test, _passes(runner, trial, test))
    except (JudgeError, OSError) as failure:
        return judge_error(test, failure)


def judge_cases(runner: Runner, trial: Trial, tests: Sequence[Test]) -> list[CaseResult]:
    """The results of the first test, and of as many more as the runner took in its stride."""
    if len(tests) == 1:
        return [judge_case(runner, trial, tests[0])]
    command = _command(runner, trial, tests[0])
    try:
        runs = runner.run_several(command, [test.input.path for test in tests])
    except JudgeError as failure:
        return [judge_error(tests[0], failure)]
    results = []
    # The last comes first, because a long output lasts only until the runner is used again.
    for test, run in reversed(list(zip(tests, runs, strict=False))):
        try:
            done = _plain_pass(runner, trial, test, test.input.path, None, run)
            results.append(_result(trial, test, [done]))
        except (JudgeError, OSError) as failure:
            results.append(judge_error(test, failure))
    return results[::-1]


def judge_error(test: Test, failure: Exception) -> CaseResult:
    return CaseResult(test.case.name, Verdict.JE, message=printable(str(failure)))


def _works_on_a_copy(trial: Trial) -> bool:
    return trial.file_writing and trial.solution.has_company


def _command(runner: Runner, trial: Trial, test: Test) -> Command:
    rubric, command = test.case.rubric, trial.command
    if rubric.args:
        command = replace(command, argv=(*command.argv, *rubric.args))
    if rubric.files or not trial.file_writing or _works_on_a_copy(trial):
        sources = [trial.solution.folder, *filter(None, [rubric.files])]
        command = among_files(runner, command, sources, trial.file_writing)
    return command


def _passes(runner: Runner, trial: Trial, test: Test) -> list[_Pass]:
    jury, given = trial.jury, test.input.path
    if jury.passes == 1 and not jury.interactor:
        return [_plain_pass(runner, trial, test, given, None)]
    desk = empty_folder(runner, "passes")
    one_pass = _interactive_pass if jury.interactor else _plain_pass
    passes = [one_pass(runner, trial, test, given, desk)]
    while jury.passes > 1 and (desk / NEXT_PASS).exists():
        if passes[-1].outcome.verdict is not Verdict.AC:
            if passes[-1].outcome.verdict is Verdict.WA:
                raise JudgeError(f"the jury rejected the output, but also wrote {NEXT_PASS}")
            break
        if len(passes) == jury.passes:
            raise JudgeError(f"the jury asks for more than the problem's {jury.passes} passes")
        given = str((desk / NEXT_PASS).replace(runner.folder / NEXT_PASS))
        passes.append(one_pass(runner, trial, test, given, desk))
    return passes


def _plain_pass(
    runner: Runner, trial: Trial, test: Test, given: str, desk: Path | None, run: Run | None = None
) -> _Pass:
    limits, runtime = trial.limits, trial.solution.language.runtime
    run = run or runner.run(_command(runner, trial, test), given)
    fault = find_fault(run, limits, runtime)
    borderline = is_borderline(run, limits)
    if borderline and fault and fault.verdict is Verdict.TLE:
        run = runner.run(_command(runner, trial, test), given, alone=True)
        fault = find_fault(run, limits, runtime)
    if fault:
        return _Pass(Outcome(fault.verdict, fault.message), run, borderline)
    if desk:
        return _Pass(
            ask_checkers(runner, trial.jury, test, given, run.stdout, desk), run, borderline
        )
    output = Output.of_file(saved(runner, run.stdout)) if trial.visualizer else run.stdout
    outcome = check_output(runner, trial.jury, test, output, trial.outcomes)
    if trial.visualizer and outcome.verdict.is_about_output:
        return _Pass(outcome, run, borderline, picture=draw(runner, trial.visualizer, test, output))
    return _Pass(outcome, run, borderline)


def _interactive_pass(runner: Runner, trial: Trial, test: Test, given: str, desk: Path) -> _Pass:
    from judge.engine.interaction import INTERACTOR_OUTPUT, interact

    before = {path: path.read_bytes() for path in desk.rglob("*") if path.is_file()}
    talk = interact(runner, trial, _command(runner, trial, test), test, given, desk, alone=False)
    borderline = talk.is_doubtful or is_borderline(talk.run, trial.limits)
    if talk.is_doubtful:
        empty_folder(runner, desk.name)
        for path, content in before.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        talk = interact(runner, trial, _command(runner, trial, test), test, given, desk, alone=True)
    outcome = talk.outcome
    is_last = outcome.verdict is Verdict.AC and not (desk / NEXT_PASS).exists()
    if is_last and (trial.jury.checkers or trial.jury.comparison):
        (desk / INTERACTOR_OUTPUT).touch()
        outcome = check_output(runner, trial.jury, test, Output.of_file(desk / INTERACTOR_OUTPUT))
    return _Pass(outcome, talk.run, borderline, talk.transcript)


def _judge_source(runner: Runner, trial: Trial, test: Test) -> CaseResult:
    validator, solution, rubric = trial.jury.static_validator, trial.solution, test.case.rubric
    assert validator is not None
    desk = empty_folder(runner, "desk")
    args = [solution.language.package_code, solution.main_class or solution.source, f"{desk}/"]
    command = validator.executable.command(validator.limits, [*args, *rubric.checker_args])
    command = among_files(runner, command, [solution.folder], writable=False)
    outcome = validator.outcome(runner.run(replace(command, writable=(str(desk),))), desk, rubric)
    return CaseResult.of(test.case.name, outcome)


def _result(trial: Trial, test: Test, passes: list[_Pass]) -> CaseResult:
    """The limits hold for each pass, so the measurements are those of the greediest."""
    last = passes[-1]
    outcome, run = last.outcome, last.run
    result = CaseResult(
        test.case.name,
        outcome.verdict,
        outcome.fraction,
        max(done.run.cpu_time for done in passes),
        max(done.run.wall_time for done in passes),
        max(done.run.memory for done in passes),
        outcome.message,
        points=outcome.points,
        feedback=outcome.feedback,
        borderline=any(done.borderline for done in passes),
    )
    if outcome.verdict is Verdict.AC:
        return result
    if not _is_undisturbed(trial, test):
        raise JudgeError("the test or the cache was changed while it was in use; run again")
    stderr = trial.solution.stderr_of(run)
    message = result.message
    if trial.solution.language.is_debugging and outcome.verdict is Verdict.RTE:
        message, stderr = explain_crash(trial.solution, message, stderr)
    return replace(
        result,
        message=f"pass {len(passes)}: {message}" if trial.jury.passes > 1 else message,
        output=beginning(run.stdout.head, lines=12, width=100),
        stderr=ending(stderr),
        picture=last.picture,
        transcript="\n---\n".join(filter(None, (done.transcript for done in passes[-2:]))),
    )


def _is_undisturbed(trial: Trial, test: Test) -> bool:
    programs = [trial.solution, *(helper.executable for helper in trial.jury.helpers)]
    sources = (os.path.join(program.folder, program.source) for program in programs)
    return test.is_intact() and all(map(os.path.exists, sources))
