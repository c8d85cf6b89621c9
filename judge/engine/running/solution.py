"""Running a solution on a test. Every command that runs one comes through here."""

import os
from collections.abc import Sequence
from pathlib import Path

from judge.core.run import Run
from judge.core.tasks import named_files
from judge.engine.plan import JudgePlan, PreparedTest
from judge.engine.running import channels
from judge.engine.running.folders import with_working_files
from judge.languages.executable import Executable
from judge.sandbox.command import Command
from judge.sandbox.runner import Runner


def run_solution(
    runner: Runner,
    plan: JudgePlan[Executable],
    test: PreparedTest,
    *,
    stdin: str | None = None,
    alone: bool = False,
) -> Run:
    """Runs the solution once, and gives the facts of the run without any verdict.

    If the task names an output file, that is the run's `stdout`. `stdin` replaces the test's
    input, for a later pass. A run `alone` has the machine to itself.
    """
    input_file, output_file = named_files(plan.jury.task)
    command = solution_command(runner, plan, test)
    folder = Path(command.cwd) if command.cwd else runner.scratch
    given = set(os.listdir(folder)) if command.cwd else set()
    run = runner.run(
        command,
        None if input_file else stdin or test.input.path,
        alone=alone,
        before_repeat=lambda: solution_command(runner, plan, test),
    )
    if input_file:
        run = channels.with_input_hint(run, plan.solution, input_file)
    if output_file:
        return channels.with_output_file(run, folder, output_file, given)
    return run if run.stdout.size else channels.with_stray_output_hint(run, folder, given)


def run_batch(
    runner: Runner, plan: JudgePlan[Executable], tests: Sequence[PreparedTest]
) -> list[Run]:
    """Runs the solution on the first test, and on the next ones for as long as the runs are tiny.

    Each of the tests must be one that `uses_plain_command`.
    """
    command = solution_command(runner, plan, tests[0])
    return runner.run_several(command, [test.input.path for test in tests])


def uses_plain_command(plan: JudgePlan[Executable], test: PreparedTest) -> bool:
    """Whether the command has nothing of the test's in it, and no folder to set up each time."""
    has_files = test.settings.files or any(named_files(plan.jury.task))
    return not (test.settings.args or has_files or _needs_fresh_copy(plan))


def solution_command(runner: Runner, plan: JudgePlan[Executable], test: PreparedTest) -> Command:
    """The solution's full command, with the test's arguments and its working folder set up."""
    solution, settings = plan.solution, test.settings
    command = solution.command(plan.limits, settings.args, kill_factor=plan.kill_factor)
    input_file, output_file = named_files(plan.jury.task)
    has_own_files = settings.files or not plan.file_writing or _needs_fresh_copy(plan)
    if not (has_own_files or input_file):
        return command
    sources = [solution.folder, *filter(None, [settings.files])] if has_own_files else []
    # An output file among the solution's own would pass for what it wrote.
    changes = {input_file: test.input.path, output_file: None}
    files = {name: path for name, path in changes.items() if name}
    return with_working_files(runner, command, sources, plan.file_writing or bool(files), files)


def _needs_fresh_copy(plan: JudgePlan[Executable]) -> bool:
    """Whether the solution has data files of its own, which each run might change."""
    return plan.file_writing and plan.solution.has_data_files
