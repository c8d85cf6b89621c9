"""judge rejudge"""

from typing import Any

import click

from judge.cli import options
from judge.cli.invocation import Invocation, JudgingCommand
from judge.core.diagnostics import BadInput, Status
from judge.core.verdict import Verdict
from judge.core.wording import counted
from judge.formats.finding import find_problem
from judge.formats.loading import LoadedProblem
from judge.formats.workspace import find_workspace
from judge.reports.history import rejudging_line
from judge.services.lookup import load
from judge.services.rejudge import rejudge
from judge.store.history import Filter, History
from judge.store.record_json import record_json, rejudging_json
from judge.store.records import Record


@click.command("rejudge", cls=JudgingCommand)
@click.argument("ids", nargs=-1, type=int, metavar="[ID]...")
@options.problem
@options.running
@options.strict
@options.json
def command(**given: Any) -> None:
    """Judge past submissions again, and show what changed.

    Takes those with these ids, or those to a problem, or else all. Each earlier judgement is kept,
    and still counts if the new one is a judge error. A server may be running.

    \b
    Examples:
      judge rejudge -p domino-tiling
      judge rejudge 17 18
    """
    Invocation(given | {"draws": True}, "groups", shows_problems=False).run(_rejudge)


def _rejudge(invocation: Invocation) -> None:
    given, report, workspace = invocation.options, invocation.report, find_workspace()
    if workspace.history is None:
        raise BadInput("there is no history here", "run this in a workspace, which has problems/")
    history, paths, problem = History(workspace.history), workspace.problems_by_id(), None
    if given["problem"] is not None:
        path = paths.get(given["problem"]) or find_problem(given["problem"])
        known = (id for id in paths if paths[id] == path)
        problem = next(known, None) or load(invocation.engine, path).problem.id
        paths[problem] = path
    records = _chosen(history, given["ids"], problem)

    def load_by_id(id: str) -> LoadedProblem:
        if id not in paths:
            raise BadInput(f"the workspace has no problem {id}", "give its path with -p")
        return load(invocation.engine, paths[id])

    done = []
    for record, rejudging in rejudge(invocation.engine, history, records, load_by_id):
        done.append(rejudging)
        if rejudging.has_changed or rejudging.new_verdict == Verdict.JE:
            invocation.terminal.print(rejudging_line(invocation.terminal.out, record, rejudging))
    if any(one.new_verdict == Verdict.JE for one in done):
        report.least_status = Status.JUDGE_ERROR
    changed = sum(one.has_changed for one in done)
    report.findings = f"{counted(len(done), 'submission')} judged again, {changed:,} changed"
    report.extras["rejudgings"] = list(map(rejudging_json, done))
    if given["json"]:
        latest = filter(None, (history.get(one.submission) for one in done))
        report.records = [record_json(history, record) for record in latest]


def _chosen(history: History, ids: tuple[int, ...], problem: str | None) -> list[Record]:
    if not ids:
        if records := history.latest(Filter(problem), -1):
            return records[::-1]
        raise BadInput("there are no such submissions", "see `judge history`")
    found = {id: history.get(id) for id in ids}
    for id, record in found.items():
        if record is None or problem not in (None, record.problem):
            cause = f"there is no submission {id}" + (f" to {problem}" if problem else "")
            raise BadInput(cause, "see `judge history`")
    return list(filter(None, found.values()))
