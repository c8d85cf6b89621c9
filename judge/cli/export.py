"""judge export"""

import os
from pathlib import Path
from typing import Any

import click

from judge.cli import options
from judge.cli.invocation import Invocation, JudgingCommand
from judge.formats.conversion import EXPORTERS
from judge.formats.finding import find_problem
from judge.services.convert import export_problem


@click.command("export", cls=JudgingCommand)
@click.argument("problem", type=options.PROBLEM)
@click.option(
    "--format",
    type=click.Choice(list(EXPORTERS)),
    default=next(iter(EXPORTERS)),
    help="; ".join(f"{name} is {w.description}" for name, w in EXPORTERS.items()) + ".",
    show_default=True,
)
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    type=options.PATH,
    required=True,
    help="A new folder, or a .zip.",
)
@options.judging
def command(**given: Any) -> None:
    """Write a problem as a package for another judge.

    Says what could not be carried over. Nothing is overwritten.

    \b
    Example:
      judge export domino-tiling --format domjudge -o dominotiling.zip
    """
    Invocation(given).run(_export)


def _export(invocation: Invocation) -> None:
    given = invocation.options
    target = Path(os.path.abspath(given["output"]))
    export_problem(invocation.engine, find_problem(given["problem"]), given["format"], target)
