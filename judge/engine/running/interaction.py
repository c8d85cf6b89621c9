"""One pass of an interactive test, and whose fault it is if that goes wrong."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from judge.checkers.protocols import JuryExecutable
from judge.core.results import Outcome
from judge.core.run import Fault, Output, Run, Stop, find_fault, is_borderline
from judge.core.tasks import Interactive
from judge.core.testcases import TestSettings
from judge.core.verdict import Verdict
from judge.core.wording import duration
from judge.engine.plan import JudgePlan, PreparedTest
from judge.engine.running.checking import NEXT_PASS
from judge.engine.running.folders import empty_folder
from judge.engine.running.solution import solution_command
from judge.languages.running.executable import Executable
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

    A dialogue is run again, from the feedback folder as it was before, if a warm start may have
    decided it. It is run again alone if it was starved of CPU, or is a borderline TLE.
    """
    assert plan.jury.task.interactor is not None
    interactor = JuryExecutable.of(plan.jury.task.interactor, plan.jury.limits)
    before = {path: path.read_bytes() for path in feedback_dir.rglob("*") if path.is_file()}
    alone = was_borderline = False
    while True:
        dialogue = _dialogue(runner, plan, interactor, test, stdin, feedback_dir, alone=alone)
        runs = (dialogue.solution, dialogue.interactor)
        if starved := next((run for run in runs if run.stopped_by is Stop.STARVED), None):
            if alone:
                raise too_busy(starved)
            alone = True
        elif not dialogue.must_repeat_cold:
            interaction = _judged(plan, interactor, test, dialogue, feedback_dir)
            if alone or not (interaction.borderline and interaction.outcome.verdict is Verdict.TLE):
                return replace(interaction, borderline=interaction.borderline or was_borderline)
            alone = was_borderline = True
        empty_folder(runner, feedback_dir.name)
        for path, content in before.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def interactor_output(feedback_dir: Path) -> Output:
    """The file that the interactor wrote for the checker. It is empty if it wrote none."""
    (feedback_dir / _INTERACTOR_OUTPUT).touch()
    return Output.of_file(feedback_dir / _INTERACTOR_OUTPUT)


def _dialogue(
    runner: Runner,
    plan: JudgePlan[Executable],
    interactor: JuryExecutable,
    test: PreparedTest,
    stdin: str,
    feedback_dir: Path,
    *,
    alone: bool,
) -> "Dialogue":
    if interactor.protocol == "cms":
        from judge.engine.running.communication import communicate  # as below

        with runner.machine_lock.alone() if alone else runner.machine_lock:
            return communicate(runner, plan, interactor, test, feedback_dir / _INTERACTOR_OUTPUT)
    from judge.sandbox.dialogue import converse  # 1 ms, which only interactive tests need

    command = solution_command(runner, plan, test)
    output = f"{feedback_dir}/{_INTERACTOR_OUTPUT}"
    theirs = interactor.command(stdin, output, test.answer.path, feedback_dir, _settings(test))
    with runner.machine_lock.alone() if alone else runner.machine_lock:
        return converse(runner, command, theirs, lambda run: not interactor.may_have_accepted(run))


def _settings(test: PreparedTest) -> TestSettings:
    """The test's settings, adjusted for the interactor."""
    args = test.settings.interactor_args
    return test.settings if args is None else replace(test.settings, checker_args=args)


def _judged(
    plan: JudgePlan[Executable],
    interactor: JuryExecutable,
    test: PreparedTest,
    dialogue: "Dialogue",
    feedback_dir: Path,
) -> Interaction:
    run, borderline = dialogue.solution, is_borderline(dialogue.solution, plan.limits)
    is_final = not plan.jury.checking.checkers and not (feedback_dir / NEXT_PASS).exists()
    theirs, settings = dialogue.interactor, _settings(test)
    if interactor.protocol == "cms":
        from judge.engine.running.communication import manager_outcome  # as above

        outcome = manager_outcome(plan, interactor, theirs, feedback_dir, settings)
    else:
        outcome = interactor.outcome(theirs, feedback_dir, settings, is_final=is_final)
    fault = find_fault(run, plan.limits, plan.solution.language.runtime)
    if isinstance(plan.jury.task, Interactive) and plan.jury.task.runs_test_code:
        outcome = _of_test_code(interactor, dialogue, outcome, fault)
    elif fault and not _interactor_decides(interactor, dialogue, outcome):
        outcome = _blame(fault, dialogue)
    return Interaction(run, outcome, dialogue.transcript, borderline)


def _of_test_code(
    interactor: JuryExecutable, dialogue: "Dialogue", said: Outcome, fault: Fault | None
) -> Outcome:
    """The outcome where the interactor runs test code; see `Interactive.runs_test_code`."""
    if dialogue.solution.stdout.size and (overrun := interactor.overrun(dialogue.interactor)):
        said = Outcome(Verdict.WA, f"on what the solution returned, the test code {overrun}")
    if not fault or said.verdict is Verdict.JE or _interactor_decides(interactor, dialogue, said):
        return said
    return Outcome(fault.verdict, f"{fault.message}\n{said.message}".rstrip())


def _interactor_decides(interactor: JuryExecutable, dialogue: "Dialogue", said: Outcome) -> bool:
    """Whether the interactor decides the verdict even though the solution's run failed.

    The failure that came first wins. But as in CMS, a manager's score never outweighs a failed run.
    """
    if dialogue.solution_ended_first:  # unless it was only waiting for an interactor that hung
        return dialogue.solution.stopped_by is Stop.WALL and bool(dialogue.interactor.stopped_by)
    if interactor.protocol == "cms":
        return said.verdict is Verdict.JE
    return not interactor.may_have_accepted(dialogue.interactor)


def _blame(fault: Fault, dialogue: "Dialogue") -> Outcome:
    if not fault.is_idle:
        return Outcome(fault.verdict, fault.message)
    if dialogue.solution_ended_first:
        hint = (
            "with the interactor waiting too; "
            "does it flush its output after each line, and read each reply?"
        )
    else:
        hint = "although the interactor had finished; does it exit after its last answer?"
    return Outcome(fault.verdict, f"was idle for {duration(dialogue.idle_time)}, {hint}")
