"""The local runner's HTML pages, and the files that they load."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from judge.core.diagnostics import Refusal
from judge.core.paths import stays_within
from judge.core.problem import Problem
from judge.core.wording import printable
from judge.languages.graders import is_allowed
from judge.languages.toolchains import is_installed
from judge.reports.markup import TEMPLATES
from judge.statements.choosing import Kind, documents
from judge.statements.html import to_html
from judge.store.history import Filter
from judge.store.record_json import record_json
from judge.web.rendering import highlighted
from judge.web.responses import page
from judge.web.site import RECORDS_PER_PAGE, Site
from judge.web.uploads import MAX_SOURCE_BYTES

MAX_SQUARES = 600
"""With more tests than this, the page counts them instead of showing each as it is judged."""

_STATIC_FOLDER = Path(__file__).with_name("static")
_STYLES = (TEMPLATES / "base.css", TEMPLATES / "statement.css")
_STATIC = {file.name: file for file in (*_STATIC_FOLDER.iterdir(), *_STYLES)}
_PICTURES = {".svg": "image/svg+xml", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}
_PICTURES |= {f".{kind}": f"image/{kind}" for kind in ("png", "gif", "webp")}
_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}


class Pages:
    """The handlers of the HTML pages and static files. Give `routes` to the application."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.routes = [
            Route("/", self._problems),
            Route("/problems/{id}", self._problem),
            Route("/problems/{id}/files/{name:path}", self._file),
            Route("/submissions", self._submissions),
            Route("/submissions/{id}", self._submission),
            Route("/static/{name}", _static),
        ]

    def _problems(self, request: Request) -> Response:
        return page("problems", problems=self._site.problems())

    def _problem(self, request: Request) -> Response:
        site, id = self._site, request.path_params["id"]
        loaded = site.problem(id)
        problem, catalog = loaded.problem, loaded.catalog
        return page(
            "problem",
            problem=site.describe(id, problem),
            credit=problem.source,
            statement=self._document(id, problem, "statement"),
            editorial=self._document(id, problem, "editorial"),
            samples=site.workspace_problems.samples(problem),
            languages=[
                language
                for language in catalog.languages.values()
                if is_allowed(language, problem.policy.build_rules)
                and is_installed(language, catalog.tool_spec)
            ],
            recent=site.history.latest(Filter(id), 5),
            largest=MAX_SOURCE_BYTES,
        )

    def _document(self, id: str, problem: Problem, kind: Kind) -> dict[str, str] | None:
        """A statement or editorial for a template: its `html`, or else a file's `address`."""
        document = next(iter(documents(problem, kind)), None)
        if document is None:
            return None
        files_url = f"/problems/{quote(id, safe='')}/files/"
        if document.is_pdf:
            name = quote(printable(str(document.path.relative_to(problem.files.folder))))
            return {"address": files_url + name, "name": document.path.name}
        return {"html": Markup(to_html(problem, document, files_url))}

    def _file(self, request: Request) -> Response:
        """Serves a picture, the statement or the editorial, and only from the problem's folder."""
        problem = self._site.problem(request.path_params["id"]).problem
        path = problem.files.folder / request.path_params["name"]
        with suppress(OSError, ValueError):
            if stays_within(path, problem.files.folder) and path.is_file():
                if kind := _PICTURES.get(path.suffix.lower()):
                    return FileResponse(path, media_type=kind, headers=_INERT)
                if path in (problem.files.statement, problem.files.editorial):
                    return FileResponse(
                        path,
                        media_type="application/octet-stream",
                        filename=path.name,
                        headers=_INERT,
                    )
        raise HTTPException(404, "there is no such picture or statement")

    def _submissions(self, request: Request) -> Response:
        query, records = request.query_params, self._site.records(request.query_params)
        older = records[RECORDS_PER_PAGE - 1 :] and request.url.include_query_params(
            before=records[-1].id
        )
        return page(
            "submissions",
            records=records,
            problems=list(self._site.workspace_problems.paths()),
            chosen={key: query.get(key, "") for key in ("problem", "verdict")},
            older=older and f"?{older.query}",
        )

    def _submission(self, request: Request) -> Response:
        site = self._site
        record = site.record(request.path_params["id"])
        problem = None
        with suppress(Refusal):
            problem = site.workspace_problems.load(record.problem).problem
        source = site.history.source(record.id)
        return page(
            "submission",
            result=record_json(site.history, record),
            problem=problem,
            max_squares=MAX_SQUARES,
            source=None if b"\0" in source or not source else highlighted(source, record.filename),
        )


def _static(request: Request) -> Response:
    if file := _STATIC.get(request.path_params["name"]):
        return FileResponse(file)
    raise HTTPException(404)
