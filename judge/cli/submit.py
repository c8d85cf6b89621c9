"""judge submit"""

from pathlib import Path
from typing import Any

import click
import msgspec

from judge.cli import options
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import load
from judge.cli.sources import problem_for, source_program
from judge.core.diagnostics import BadInput, warning
from judge.core.programs import Program
from judge.core.results import Submission
from judge.core.scoring import Skipping
from judge.engine.submit import submit
from judge.formats.loading import Loaded
from judge.reports.json_report import submission_json
from judge.store.history import Record, add_record


@click.command("submit", cls=JudgingCommand)
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@options.problem
@options.language
@options.limits
@options.judging
def command(**given: Any) -> None:
    """Judge solutions on all tests, and record them.

    For a source under solutions/ID/ or problems/ID/, the problem is known.

    \b
    Example:
      judge submit walls.cpp -p crack-free-walls
    """
    Invocation(given, "groups").run(_submit)


def _submit(invocation: Invocation) -> None:
    given = invocation.options
    programs: dict[Path, list[Program]] = {}
    for name in dict.fromkeys(given["sources"]):
        with invocation.reporting():
            program = source_program(name, given["language"])
            folder = problem_for(program, given)
            if folder is None:
                fix = "add -p PROBLEM, or keep it under solutions/<problem>/"
                raise BadInput("there is no telling which problem this solves", fix, program.path)
            programs.setdefault(folder, []).append(program)
    for folder, batch in programs.items():
        with invocation.reporting():
            loaded = load(invocation, folder)
            recorder = _Recorder(invocation, loaded)
            submit(invocation.engine, loaded, batch, Skipping.AFTER_FAILURE, recorder.record)


class _Recorder:
    """A history that cannot be written to costs a warning, and not the verdict."""

    def __init__(self, invocation: Invocation, loaded: Loaded) -> None:
        self._invocation = invocation
        self._path = loaded.workspace.history

    def record(self, submission: Submission, source: bytes) -> None:
        if self._path is None:
            return
        result = submission_json(submission)
        record = Record(
            problem=result["problem"],
            filename=result["source"],
            language=submission.language,
            source=source,
            verdict=str(submission.verdict),
            score=submission.score,
            max_score=submission.problem.max_score,
            result=msgspec.json.encode(result).decode(),
        )
        try:
            add_record(self._path, record)
        except BadInput as refusal:
            self._invocation.emit_all(
                warning(d.message, d.fix, d.file) for d in refusal.diagnostics
            )
            self._path = None
