"""judge export"""

import os
import re
from pathlib import Path
from typing import Any

import click

from judge.cli import options
from judge.cli.conversion import deliver
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import load
from judge.core.diagnostics import BadInput, warning
from judge.engine.bundling import make_bundle
from judge.formats.conversion.to_icpc import to_icpc
from judge.formats.tree import check_free
from judge.formats.workspace import find_problem


@click.command("export", cls=JudgingCommand)
@click.argument("problem", type=options.PROBLEM)
@click.option(
    "--format",
    type=click.Choice(["icpc", "icpc-legacy"]),
    default="icpc",
    help="Version 2025-09 (icpc, the default), or the legacy one.",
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
    """Write a problem as an ICPC package.

    Says what could not be carried over. Nothing is overwritten.

    \b
    Example:
      judge export domino-tiling --format icpc-legacy -o dominotiling.zip
    """
    Invocation(given).run(_export)


def _export(invocation: Invocation) -> None:
    given = invocation.options
    target = Path(os.path.abspath(given["output"]))
    check_free(target)
    loaded = load(invocation, find_problem(given["problem"]))
    if loaded.problem.format != "native":
        raise BadInput("only a native problem can be exported", "run `judge import` on it first")
    if not re.fullmatch(r"[a-z0-9]+", target.stem):
        cause = "other tools may refuse a package whose name is not all of a-z and 0-9"
        invocation.emit(warning(cause, file=target))
    bundle = make_bundle(invocation.engine, loaded)
    deliver(invocation, bundle, to_icpc(bundle, legacy=given["format"] == "icpc-legacy"), target)
