"""The `judge` command and its list of subcommands, each imported only when it is used."""

from importlib import import_module

import click

from judge.cli import signals
from judge.version import __version__

SECTIONS = {
    "Solving": ("test", "run", "add", "stress", "bundle", "listen"),
    "Judging": ("submit", "evaluate", "serve", "history", "rejudge"),
    "Classes and contests": ("accounts", "standings", "mark"),
    "Setting problems": ("new", "verify", "lock", "audit", "pdf", "import", "export"),
    "The judge itself": ("doctor", "clean", "schema", "completion"),
}
COMMANDS = tuple(name for names in SECTIONS.values() for name in names)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"judge.cli.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [(n.ljust(width), c.get_short_help_str(70)) for n, c in commands.items() if c]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="judge %(version)s")
def judge() -> None:
    """Judge competitive-programming solutions, in a sandbox, on this machine.

    Exits 0 if all checks passed, 1 if a solution or a lock failed, 2 for bad usage or data, and
    3 for a judge error.
    """
    signals.unwind_on_signal()  # the subcommand has been imported, and its work is next
