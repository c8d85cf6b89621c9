"""The command with which a validator reads one input."""

from judge.checkers.protocols import JuryExecutable
from judge.core.testcases import TestCase
from judge.engine.running.folders import with_working_files
from judge.sandbox.command import Command
from judge.sandbox.runner import Runner


def validator_args(validator: JuryExecutable, case: TestCase) -> tuple[str, ...]:
    settings, program = case.settings, validator.executable
    named = dict(settings.named_validator_args)
    own = named.get(program.name, named.get(program.name.rpartition(".")[0], ()))
    return (*settings.validator_args, *own, *settings.args) if program.language.takes_args else ()


def validator_command(runner: Runner, validator: JuryExecutable, case: TestCase) -> Command:
    """The validator's command, working among its own data files and the test's."""
    program = validator.executable
    command = program.command(validator.limits, validator_args(validator, case))
    if case.settings.files or program.has_data_files:
        sources = [program.folder, *filter(None, [case.settings.files])]
        return with_working_files(runner, command, sources, writable=False)
    return command
