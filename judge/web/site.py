"""What the routes share, and the lookups that both the API and the pages make."""

from threading import Event

from msgspec import Struct
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from judge.core.diagnostics import Refusal
from judge.core.limits import KIB
from judge.core.problem import Problem
from judge.core.tasks import named_files
from judge.core.wording import printable
from judge.engine.settings import Settings
from judge.formats.loading import LoadedProblem
from judge.store.history import Filter, History, Record
from judge.store.record_json import summary_json
from judge.store.result_json import Json
from judge.web.judging_thread import JudgingThread
from judge.web.responses import errors_of
from judge.web.workspace_problems import NoSuchProblem, WorkspaceProblems

RECORDS_PER_PAGE = 50
MAX_LISTED = 1000


class Site(Struct, frozen=True):
    """The state that all routes share. Its lookups raise HTTPException for a bad request."""

    workspace_problems: WorkspaceProblems
    history: History
    judging: JudgingThread
    settings: Settings
    max_queued: int
    is_stopping: Event

    def problem(self, id: str) -> LoadedProblem:
        try:
            return self.workspace_problems.load(id)
        except NoSuchProblem as missing:
            raise HTTPException(404, str(missing)) from None
        except Refusal as refusal:
            raise HTTPException(409, f"the problem does not load:\n{errors_of(refusal)}") from None

    def problems(self) -> list[Json]:
        return [
            {"id": id, "name": id, "error": errors_of(problem)}
            if isinstance(problem, Refusal)
            else self.describe(id, problem)
            for id, problem in self.workspace_problems.load_all().items()
        ]

    def describe(self, id: str, problem: Problem) -> Json:
        """A problem's summary as the API gives it, with its best submission."""
        limits = self.settings.limits(problem)
        best = self.history.best(id, lower_is_better=problem.scoring.lower_is_better)
        return {
            "id": id,
            "name": printable(problem.name or id),
            "type": _type_of(problem),
            "time_limit_ms": None if problem.infers_time_limit else round(limits.time * 1000, 1),
            "memory_limit_kib": limits.memory // KIB,
            "tests": len(problem.tests),
            "max_score": problem.scoring.max_score,
            "objective": problem.objective,
            "input_file": named_files(problem.task)[0],
            "output_file": named_files(problem.task)[1],
            "best": best and summary_json(best),
            "error": None,
        }

    def record(self, id: str) -> Record:
        record = (
            self.history.get(int(id)) if id.isascii() and id.isdigit() and len(id) < 20 else None
        )
        if record is None:
            raise HTTPException(404, "there is no such submission")
        return record

    def records(self, query: QueryParams) -> list[Record]:
        """The latest submissions that match a request's query."""
        before, count = query.get("before") or "0", query.get("limit") or str(RECORDS_PER_PAGE)
        if not all(
            text.isascii() and text.isdigit() and len(text) < 19 for text in (before, count)
        ):
            raise HTTPException(400, "`before` and `limit` must be whole numbers")
        problem, verdict, language = (
            query.get(key) or None for key in Filter.__struct_fields__[:3]
        )
        wanted = Filter(problem, verdict and verdict.upper(), language, int(before))
        return self.history.latest(wanted, min(int(count), MAX_LISTED))


def _type_of(problem: Problem) -> str:
    if problem.is_output_only:
        return "output-only"
    if problem.task.interactor:
        return "interactive"
    return "multi-pass" if problem.task.passes > 1 else "standard"
