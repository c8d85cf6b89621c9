"""The `judge` command and its list of subcommands, each imported only when it is used."""

from importlib import import_module

import click

from judge.cli import signals
from judge.version import __version__

COMMANDS = (
    *("test", "submit", "evaluate", "stress", "bundle", "listen", "serve", "history"),
    *("new", "verify", "lock", "audit", "import", "export"),
    *("doctor", "clean", "schema", "completion"),
)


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
    signals.unwind_on_signal()  # the subcommand has been imported, and its work is next
