"""The command with which a validator reads one input."""

import re
from itertools import takewhile

from msgspec.structs import replace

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
    program, args = validator.executable, validator_args(validator, case)
    if validator.protocol == "cms":
        command = _cms_command(validator, args)
    else:
        command = program.command(validator.limits, args)
    if case.settings.files or program.has_data_files:
        sources = [program.folder, *filter(None, [case.settings.files])]
        return with_working_files(runner, command, sources, writable=False)
    return command


def _cms_command(validator: JuryExecutable, args: tuple[str, ...]) -> Command:
    """The input's path comes first, and leading `NAME=value` words go into the environment."""
    variables = tuple(takewhile(re.compile(r"[A-Z_]+=").match, args))
    command = validator.executable.command(
        validator.limits, ["/dev/stdin", *args[len(variables) :]]
    )
    return replace(command, env=(*command.env, *variables))
