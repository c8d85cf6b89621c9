"""Pages and JSON, and refusals in whichever of the two was asked for."""

from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from judge.core.diagnostics import Refusal
from judge.core.wording import printable
from judge.reports.markup import environment

_TEMPLATES = environment(Path(__file__).with_name("templates"))
_TEMPLATES.filters |= {
    "segment": lambda text: quote(text, safe=""),
    "when": lambda moment: datetime.fromisoformat(moment).astimezone().strftime("%d %b, %H:%M"),
}


def page(name: str, status: int = 200, /, **values: object) -> Response:
    text = _TEMPLATES.get_template(f"{name}.html").render(values, page=name)
    return HTMLResponse(text.encode(errors="replace"), status)


def json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def refusal(request: Request, problem: Exception) -> Response:
    """A Refusal that gets this far is about the workspace, and not the request."""
    if isinstance(problem, Refusal):
        problem = HTTPException(500, errors_of(problem))
    assert isinstance(problem, HTTPException)
    status, cause = problem.status_code, printable(problem.detail)
    if request.scope["path"].startswith("/api/"):
        response = json({"error": cause}, status)
    else:
        response = page("error", status, status=status, cause=cause)
    response.headers.update(problem.headers or {})
    return response


def errors_of(problem: Refusal) -> str:
    return printable(
        "\n".join(str(found) for found in problem.diagnostics if found.level == "error")
    )
