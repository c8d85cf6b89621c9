"""The `judge` command. A subcommand's module is imported only when it is used."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from judge.version import __version__

COMMANDS = (
    *("test", "submit", "stress", "listen", "serve", "history"),
    *("new", "verify", "lock", "audit", "import", "export"),
    *("doctor", "clean", "schema", "completion"),
)
JUDGE_ERROR = 3


class Interrupted(BaseException):
    """Raised in the main thread by SIGINT, SIGTERM or SIGHUP, so that cleaning up can run."""

    def __init__(self, signal_number: int) -> None:
        self.exit_code = 128 + signal_number


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"judge.cli.{module}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="judge %(version)s")
def judge() -> None:
    """Judge competitive-programming solutions, in a sandbox, on this machine.

    Exits 0 if all checks passed, 1 if a solution or a lock failed, 2 for bad usage or data, and
    3 for a judge error.
    """


def main() -> NoReturn:
    gc.disable()  # importing makes no garbage, and looking for some takes a tenth of the start-up
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        judge.main(prog_name="judge")
    except SystemExit as end:
        _exit_at_once(end.code if isinstance(end.code, int) else JUDGE_ERROR)
    except Interrupted as interruption:
        click.echo("interrupted", err=True)
        sys.exit(interruption.exit_code)
    except Exception:  # Python would exit 1, which blames a solution
        sys.excepthook(*sys.exc_info())
        sys.exit(JUDGE_ERROR)


def _exit_at_once(code: int) -> NoReturn:
    """Exits without the interpreter's shutdown, which only costs time once all is closed."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)


def _interrupt(number: int, _frame: object) -> NoReturn:
    for other in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(other, lambda *_: None)  # let the cleaning up finish
    raise Interrupted(number)
