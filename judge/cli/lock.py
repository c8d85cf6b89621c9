"""judge lock"""

from typing import Any

import click

from judge.cli import options
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import load_all
from judge.services.lock import lock_problem


@click.command("lock", cls=JudgingCommand)
@click.argument("problems", nargs=-1, metavar="[PROBLEM]...", type=options.PROBLEM)
@options.judging
def command(**given: Any) -> None:
    """Write missing answers, and record the tests' hashes.

    An answer that you stored or edited is never overwritten: the reference is checked against it.

    \b
    Example:
      judge lock crack-free-walls
    """
    Invocation(given).run(_lock)


def _lock(invocation: Invocation) -> None:
    for loaded in load_all(invocation, invocation.options["problems"]):
        with invocation.one_problem():
            lock_problem(invocation.engine, loaded)
