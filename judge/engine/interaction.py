"""One pass of an interactive test, and whose fault it is if that goes wrong."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.checkers.protocols import Helper
from judge.core.diagnostics import JudgeError
from judge.core.results import Outcome
from judge.core.run import Fault, Run, Stop, find_fault, is_borderline
from judge.core.verdict import Verdict
from judge.core.wording import duration
from judge.engine.checking import NEXT_PASS
from judge.engine.trial import Test, Trial
from judge.sandbox.command import Command
from judge.sandbox.dialogue import Dialogue, converse
from judge.sandbox.runner import Runner

INTERACTOR_OUTPUT = "interactor.out"


class Interaction(Struct, frozen=True):
    run: Run
    outcome: Outcome
    transcript: str
    is_doubtful: bool
    """Whether the solution may have run out of time through no fault of its own."""


def interact(
    runner: Runner,
    trial: Trial,
    command: Command,
    test: Test,
    given: str,
    desk: Path,
    *,
    alone: bool,
) -> Interaction:
    """A run `alone` also has more time to wait for the interactor."""
    interactor, rubric = trial.jury.interactor, test.case.rubric
    assert interactor is not None
    if alone:
        command = replace(command, wall_time=command.wall_time + interactor.limits.time)
    theirs = interactor.command(
        given, f"{desk}/{INTERACTOR_OUTPUT}", test.answer.path, desk, rubric
    )
    with runner.gate.alone() if alone else runner.gate:
        dialogue = converse(runner, command, theirs, lambda run: not interactor.is_satisfied(run))

    run = dialogue.solution
    is_final = not trial.jury.checkers and not (desk / NEXT_PASS).exists()
    verdict = interactor.outcome(dialogue.interactor, desk, rubric, is_final=is_final)
    fault = find_fault(run, trial.limits, trial.solution.language.runtime)
    if fault is None or _interactor_decides(interactor, dialogue):
        return Interaction(run, verdict, dialogue.transcript, is_doubtful=False)
    kept_waiting = _was_kept_waiting(dialogue)
    if kept_waiting and alone:
        raise JudgeError(
            f"{interactor.executable.name} or the machine is too slow to time anything"
        )
    is_doubtful = fault.verdict is Verdict.TLE and (
        kept_waiting or is_borderline(run, trial.limits)
    )
    return Interaction(run, _blame(fault, dialogue), dialogue.transcript, is_doubtful)


def _interactor_decides(interactor: Helper, dialogue: Dialogue) -> bool:
    """Both sides have failed, or may have. The failure that came first wins."""
    if dialogue.solution_ended_first:  # unless it was only waiting for an interactor that hung
        return dialogue.solution.stopped_by is Stop.WALL and bool(dialogue.interactor.stopped_by)
    return not interactor.is_satisfied(dialogue.interactor)


def _was_kept_waiting(dialogue: Dialogue) -> bool:
    """By a busy machine, or a slow interactor."""
    solution = dialogue.solution
    busy = dialogue.interactor.cpu_time + solution.queued_time
    return solution.stopped_by is Stop.WALL and busy > solution.wall_time / 2


def _blame(fault: Fault, dialogue: Dialogue) -> Outcome:
    if dialogue.solution.stopped_by is not Stop.WALL or "idle" not in fault.message:
        return Outcome(fault.verdict, fault.message)
    return Outcome(
        fault.verdict,
        f"was idle for {duration(dialogue.silence)}, with the interactor waiting too; "
        "does it flush its output after each line, and read each reply?",
    )
