"""judge standings"""

import os
import sys
from pathlib import Path
from typing import Any

import click

from judge.cli import options
from judge.cli.invocation import Invocation
from judge.core.diagnostics import BadInput, note, warning
from judge.core.standings import standings
from judge.core.verdict import Verdict
from judge.core.wording import counted, shown
from judge.formats.contest import read_contest, workspace_of
from judge.parsing.yaml_files import YamlReader
from judge.reports.standings import Scoreboard, as_csv, as_page
from judge.store.atomic import write_atomically
from judge.store.contest_log import ContestLog
from judge.store.database import Database


@click.command("standings")
@click.argument("contest", type=options.PATH)
@click.option("--csv", "table", metavar="FILE", type=options.PATH, help="Write them as CSV.")
@click.option("--html", "page", metavar="FILE", type=options.PATH, help="Write one HTML file.")
def command(**given: Any) -> None:
    """Write a contest's standings, with nothing frozen.

    With no option, the CSV goes to standard output. No server is needed.

    \b
    Example:
      judge standings contest.yaml --csv standings.csv --html standings.html
    """
    Invocation(given, leaves_stdout=True).run(_standings)


def _standings(invocation: Invocation) -> None:
    given, path = invocation.options, Path(os.path.abspath(invocation.options["contest"]))
    contest, history = read_contest(path, YamlReader()), workspace_of(path).history
    assert history is not None
    entries = ContestLog(Database(history), contest.id).entries()
    board = Scoreboard(contest, standings(contest, entries))
    verdicts = [entry.verdict for entry in entries if contest.counts(entry.submitted_at)]
    if waiting := verdicts.count(None):
        cause = f"the queue still has {counted(waiting, 'submission')}"
        invocation.emit(warning(cause, "serve the contest until they are judged"))
    if failed := verdicts.count(Verdict.JE):
        cause = f"{counted(failed, 'submission')} had a judge error"
        invocation.emit(warning(cause, "see `judge history --verdict JE`, and `judge rejudge`"))
    table = "-" if given["table"] is None and given["page"] is None else given["table"]
    for name, content in ((table, as_csv(board)), (given["page"], as_page(board))):
        if name == "-":
            sys.stdout.buffer.write(content)
        elif name is not None:
            _save(Path(name), content)
            invocation.emit(note(f"wrote {shown(name)}"))


def _save(path: Path, content: bytes) -> None:
    """Writes the standings, over nothing but earlier ones, which begin in the same way."""
    try:
        if path.exists() and path.read_bytes()[:20] not in (b"", content[:20]):
            raise BadInput("this file is not standings, and stays", "choose another name", path)
        write_atomically(path, content)
    except OSError as failure:
        raise BadInput(f"cannot write the standings: {failure.strerror}", file=path) from None
