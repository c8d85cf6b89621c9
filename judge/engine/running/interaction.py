"""One pass of an interactive test, and whose fault it is if that goes wrong."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from judge.checkers.protocols import JuryExecutable
from judge.core.diagnostics import JudgeError
from judge.core.results import Outcome
from judge.core.run import Fault, Output, Run, Stop, find_fault, is_borderline
from judge.core.verdict import Verdict
from judge.core.wording import duration
from judge.engine.plan import JudgePlan, PreparedTest
from judge.engine.running.checking import NEXT_PASS
from judge.engine.running.folders import empty_folder
from judge.engine.running.solution import solution_command
from judge.languages.executable import Executable
from judge.sandbox.runner import Runner

if TYPE_CHECKING:
    from judge.sandbox.dialogue import Dialogue

_INTERACTOR_OUTPUT = "interactor.out"


class Interaction(Struct, frozen=True):
    """What came of running a solution against the interactor."""

    run: Run
    """The solution's run."""
    outcome: Outcome
    transcript: str
    borderline: bool
    is_doubtful: bool = False
    """Whether the solution may have run out of time through no fault of its own."""


def interact(
    runner: Runner, plan: JudgePlan[Executable], test: PreparedTest, stdin: str, feedback_dir: Path
) -> Interaction:
    """Runs the solution against the interactor, which reads `stdin` as its input file.

    A doubtful TLE is run again, alone, from the feedback folder as it was before.
    """
    before = {path: path.read_bytes() for path in feedback_dir.rglob("*") if path.is_file()}
    interaction = _attempt(runner, plan, test, stdin, feedback_dir, alone=False)
    if not interaction.is_doubtful:
        return interaction
    empty_folder(runner, feedback_dir.name)
    for path, content in before.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return replace(_attempt(runner, plan, test, stdin, feedback_dir, alone=True), borderline=True)


def interactor_output(feedback_dir: Path) -> Output:
    """The file that the interactor wrote for the checker. It is empty if it wrote none."""
    (feedback_dir / _INTERACTOR_OUTPUT).touch()
    return Output.of_file(feedback_dir / _INTERACTOR_OUTPUT)


def _attempt(
    runner: Runner,
    plan: JudgePlan[Executable],
    test: PreparedTest,
    stdin: str,
    feedback_dir: Path,
    *,
    alone: bool,
) -> Interaction:
    from judge.sandbox.dialogue import converse  # 1 ms, which only interactive tests need

    jury, settings = plan.jury, test.settings
    assert jury.task.interactor is not None
    interactor = JuryExecutable.of(jury.task.interactor, jury.limits)
    command = solution_command(runner, plan, test)
    if alone:  # this is the last attempt, so it has time to wait for a slow interactor too
        command = replace(command, wall_time=command.wall_time + interactor.limits.time)
    output = f"{feedback_dir}/{_INTERACTOR_OUTPUT}"
    theirs = interactor.command(stdin, output, test.answer.path, feedback_dir, settings)
    with runner.machine_lock.alone() if alone else runner.machine_lock:
        dialogue = converse(
            runner, command, theirs, lambda run: not interactor.may_have_accepted(run)
        )

    run, borderline = dialogue.solution, is_borderline(dialogue.solution, plan.limits)
    is_final = not jury.checking.checkers and not (feedback_dir / NEXT_PASS).exists()
    outcome = interactor.outcome(dialogue.interactor, feedback_dir, settings, is_final=is_final)
    fault = find_fault(run, plan.limits, plan.solution.language.runtime)
    if fault is None or _interactor_decides(interactor, dialogue):
        return Interaction(run, outcome, dialogue.transcript, borderline)
    kept_waiting = _was_kept_waiting(dialogue)
    if kept_waiting and alone:
        name = interactor.executable.name
        raise JudgeError(f"{name} or the machine is too slow to time anything")
    is_doubtful = fault.verdict is Verdict.TLE and (kept_waiting or borderline)
    return Interaction(run, _blame(fault, dialogue), dialogue.transcript, borderline, is_doubtful)


def _interactor_decides(interactor: JuryExecutable, dialogue: "Dialogue") -> bool:
    """Whether the interactor's word counts, though the solution's run failed.

    The failure that came first wins.
    """
    if dialogue.solution_ended_first:  # unless it was only waiting for an interactor that hung
        return dialogue.solution.stopped_by is Stop.WALL and bool(dialogue.interactor.stopped_by)
    return not interactor.may_have_accepted(dialogue.interactor)


def _was_kept_waiting(dialogue: "Dialogue") -> bool:
    """Whether a busy machine or a slow interactor used up the solution's wall time."""
    solution = dialogue.solution
    busy = dialogue.interactor.cpu_time + solution.queued_time
    return solution.stopped_by is Stop.WALL and busy > solution.wall_time / 2


def _blame(fault: Fault, dialogue: "Dialogue") -> Outcome:
    if not fault.is_idle:
        return Outcome(fault.verdict, fault.message)
    return Outcome(
        fault.verdict,
        f"was idle for {duration(dialogue.silence)}, with the interactor waiting too; "
        "does it flush its output after each line, and read each reply?",
    )
