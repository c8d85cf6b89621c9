"""judge verify"""

from typing import Any

import click
from msgspec.structs import replace

from judge.cli import options
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import load_all
from judge.core.selection import check_patterns, narrow
from judge.services.verify import verify


@click.command("verify", cls=JudgingCommand)
@click.argument("problems", nargs=-1, metavar="[PROBLEM]...", type=options.PROBLEM)
@options.only
@options.limits
@options.cluster
@options.judging
@options.reports
def command(**given: Any) -> None:
    """Check problems' tests, locks and solutions.

    Builds and validates the tests, checks them against the lock, and checks every solution against
    its expected verdict. With no PROBLEM, does so for the whole workspace.

    \b
    Example:
      judge verify domino-tiling --strict --junit report.xml
    """
    Invocation(given).run(_verify)


def _verify(invocation: Invocation) -> None:
    problems = load_all(invocation, invocation.options["problems"])
    if not problems:
        return
    patterns = invocation.options["only"]
    check_patterns([loaded.problem for loaded in problems], patterns)
    for loaded in problems:
        problem = narrow(loaded.problem, patterns)
        if problem.groups:
            invocation.show(verify(invocation.engine, replace(loaded, problem=problem)))
