"""Watching, and steering, how a Python jury program uses the kit. See judge_tap.py."""

import os
from typing import Literal

from msgspec.structs import replace

from judge.languages.staging import GUARDS
from judge.sandbox.command import Command
from judge.sandbox.runner import Runner

_TAP = os.path.realpath(GUARDS / "judge_tap.py")


def with_tap(command: Command, tap: Literal["choices", "bounds"]) -> Command | None:
    """The command, changed to record its use of the kit. None if the program is not in Python."""
    for index, word in enumerate(command.argv):
        if word.endswith("/judge_guard.py"):
            argv = (*command.argv[:index], _TAP, tap, *command.argv[index:])
            return replace(command, argv=argv, readable=(*command.readable, _TAP))
    return None


def tapped(runner: Runner) -> list[list[str]]:
    """The records that the tap wrote in the runner's last run, each as a list of fields."""
    try:
        text = (runner.scratch / "tapped").read_text("utf-8", "replace")
    except FileNotFoundError:
        return []
    return [line.split("\t") for line in text.splitlines()]
