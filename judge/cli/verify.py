"""judge verify"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from judge.cli import options
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import find_all
from judge.core.diagnostics import Refusal
from judge.core.selection import check_patterns, narrow
from judge.formats.loading import load_problem
from judge.reports.overview import Overview
from judge.services.lookup import load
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
    its expected verdict. PROBLEM may also be a contest's folder, or a whole archive of them. With
    none, the workspace is verified.

    \b
    Example:
      judge verify domino-tiling --strict --junit report.xml
    """
    Invocation(given).run(_verify)


def _verify(invocation: Invocation) -> None:
    names, patterns = invocation.options["problems"], invocation.options["only"]
    paths = find_all(invocation, names)
    if patterns:
        _check_patterns(invocation, paths, patterns)
    overview = Overview()
    for path in paths:
        with invocation.part() as part:
            loaded = load(invocation.engine, path)
            problem = narrow(loaded.problem, patterns)
            if problem.groups:
                invocation.show(verify(invocation.engine, replace(loaded, problem=problem)))
        overview.add(path, part)
    if names and len(paths) > 1:
        invocation.terminal.print(*overview.lines(invocation.terminal.out), "")
        invocation.report.extras["problems"] = overview.json()


def _check_patterns(invocation: Invocation, paths: list[Path], patterns: Sequence[str]) -> None:
    problems, engine = [], invocation.engine
    for path in paths:
        with suppress(Refusal):  # it is reported when its turn comes
            problems.append(load_problem(path, engine.yaml, engine.cache).problem)
    if problems:
        check_patterns(problems, patterns)
