"""Running a solution on a test. Every command that runs one comes through here."""

from collections.abc import Sequence

from judge.core.run import Run
from judge.engine.plan import JudgePlan, PreparedTest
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

    `stdin` replaces the test's input, for a later pass. A run `alone` has the machine to itself.
    """
    return runner.run(solution_command(runner, plan, test), stdin or test.input.path, alone=alone)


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
    return not (test.settings.args or test.settings.files or _needs_fresh_copy(plan))


def solution_command(runner: Runner, plan: JudgePlan[Executable], test: PreparedTest) -> Command:
    """The solution's full command, with the test's arguments and its working folder set up."""
    solution, settings = plan.solution, test.settings
    command = solution.command(plan.limits, settings.args, kill_factor=plan.kill_factor)
    if settings.files or not plan.file_writing or _needs_fresh_copy(plan):
        sources = [solution.folder, *filter(None, [settings.files])]
        return with_working_files(runner, command, sources, plan.file_writing)
    return command


def _needs_fresh_copy(plan: JudgePlan[Executable]) -> bool:
    """Whether the solution has data files of its own, which each run might change."""
    return plan.file_writing and plan.solution.has_data_files
