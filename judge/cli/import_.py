"""judge import"""

import os
from pathlib import Path
from typing import Any

import click

from judge.cli import options
from judge.cli.conversion import deliver
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import load
from judge.core.diagnostics import BadInput
from judge.engine.bundling import make_bundle
from judge.formats.conversion.icpc_submissions import plain_name
from judge.formats.conversion.to_native import to_native
from judge.formats.tree import check_free
from judge.formats.workspace import find_problem, find_workspace


@click.command("import", cls=JudgingCommand)
@click.argument("package", type=options.PATH)
@click.option(
    "-o", "--output", metavar="PATH", type=options.PATH, help="Where to; by default, problems/ID."
)
@options.judging
def command(**given: Any) -> None:
    """Make a native problem of an ICPC or Polygon package.

    Says what could not be carried over. Nothing is overwritten. Packages can also be judged as
    they are.

    \b
    Example:
      judge import downloads/hello.zip
    """
    Invocation(given).run(_import)


def _import(invocation: Invocation) -> None:
    given = invocation.options
    loaded = load(invocation, find_problem(given["package"]))
    if loaded.problem.format == "native":
        raise BadInput("this is a native problem already", "copy its folder", given["package"])
    usual = find_workspace().home / "problems" / plain_name(loaded.problem.id)
    target = Path(os.path.abspath(given["output"] or usual))
    check_free(target)
    if target.is_relative_to(loaded.problem.folder):
        raise BadInput("a package is never written to", "choose another place with -o", target)
    bundle = make_bundle(invocation.engine, loaded)
    deliver(invocation, bundle, to_native(bundle), target)
