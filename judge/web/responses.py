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


def refusal(request: Request, failure: Exception) -> Response:
    """The error response for a failure: JSON under /api/, and a page elsewhere.

    A Refusal that gets this far is about the workspace and not the request, so its status is 500.
    """
    if isinstance(failure, Refusal):
        failure = HTTPException(500, errors_of(failure))
    assert isinstance(failure, HTTPException)
    status, cause = failure.status_code, printable(failure.detail)
    if request.scope["path"].startswith("/api/"):
        response = json({"error": cause}, status)
    else:
        response = page("error", status, status=status, cause=cause)
    response.headers.update(failure.headers or {})
    return response


def errors_of(failure: Refusal) -> str:
    """The text of a refusal's errors, one to a line, without its warnings and notes."""
    return printable(
        "\n".join(
            str(diagnostic) for diagnostic in failure.diagnostics if diagnostic.level == "error"
        )
    )
