"""One pass of an interactive test, and whose fault it is if that goes wrong."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from judge.checkers.protocols import JuryExecutable
from judge.core.results import Outcome
from judge.core.run import Fault, Output, Run, Stop, find_fault, is_borderline
from judge.core.verdict import Verdict
from judge.core.wording import duration
from judge.engine.plan import JudgePlan, PreparedTest
from judge.engine.running.checking import NEXT_PASS
from judge.engine.running.folders import empty_folder
from judge.engine.running.solution import solution_command
from judge.languages.executable import Executable
from judge.sandbox.runner import Runner, too_busy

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


def interact(
    runner: Runner, plan: JudgePlan[Executable], test: PreparedTest, stdin: str, feedback_dir: Path
) -> Interaction:
    """Runs the solution against the interactor, which reads `stdin` as its input file.

    A dialogue that was starved of CPU, or is a borderline TLE, is run again, alone, from the
    feedback folder as it was before.
    """
    before = {path: path.read_bytes() for path in feedback_dir.rglob("*") if path.is_file()}
    interaction = _attempt(runner, plan, test, stdin, feedback_dir, alone=False)
    if interaction and not (interaction.borderline and interaction.outcome.verdict is Verdict.TLE):
        return interaction
    empty_folder(runner, feedback_dir.name)
    for path, content in before.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    again = _attempt(runner, plan, test, stdin, feedback_dir, alone=True)
    assert again is not None
    return replace(again, borderline=True) if interaction else again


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
) -> Interaction | None:
    """One dialogue, or None if it was starved. Raises JudgeError if it was starved `alone`."""
    from judge.sandbox.dialogue import converse  # 1 ms, which only interactive tests need

    jury, settings = plan.jury, test.settings
    assert jury.task.interactor is not None
    interactor = JuryExecutable.of(jury.task.interactor, jury.limits)
    command = solution_command(runner, plan, test)
    output = f"{feedback_dir}/{_INTERACTOR_OUTPUT}"
    theirs = interactor.command(stdin, output, test.answer.path, feedback_dir, settings)
    with runner.machine_lock.alone() if alone else runner.machine_lock:
        dialogue = converse(
            runner, command, theirs, lambda run: not interactor.may_have_accepted(run)
        )
    for run in (dialogue.solution, dialogue.interactor):
        if run.stopped_by is Stop.STARVED:
            if alone:
                raise too_busy(run)
            return None

    run, borderline = dialogue.solution, is_borderline(dialogue.solution, plan.limits)
    is_final = not jury.checking.checkers and not (feedback_dir / NEXT_PASS).exists()
    outcome = interactor.outcome(dialogue.interactor, feedback_dir, settings, is_final=is_final)
    fault = find_fault(run, plan.limits, plan.solution.language.runtime)
    if fault and not _interactor_decides(interactor, dialogue):
        outcome = _blame(fault, dialogue)
    return Interaction(run, outcome, dialogue.transcript, borderline)


def _interactor_decides(interactor: JuryExecutable, dialogue: "Dialogue") -> bool:
    """Whether the interactor's word counts, though the solution's run failed.

    The failure that came first wins.
    """
    if dialogue.solution_ended_first:  # unless it was only waiting for an interactor that hung
        return dialogue.solution.stopped_by is Stop.WALL and bool(dialogue.interactor.stopped_by)
    return not interactor.may_have_accepted(dialogue.interactor)


def _blame(fault: Fault, dialogue: "Dialogue") -> Outcome:
    if not fault.is_idle:
        return Outcome(fault.verdict, fault.message)
    return Outcome(
        fault.verdict,
        f"was idle for {duration(dialogue.idle_time)}, with the interactor waiting too; "
        "does it flush its output after each line, and read each reply?",
    )
