"""Who may talk to the server. It runs code, so every request is checked before it is routed."""

import secrets
import socket
from contextlib import suppress
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from judge.web.hosts import is_loopback, name_in
from judge.web.responses import refusal

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Guard:
    """ASGI middleware that checks each request's Host, Origin and token before the app sees it.

    It also adds the security headers to every response.
    """

    def __init__(self, app: ASGIApp, token: str, host: str, port: int) -> None:
        self._app = app
        self._token = token
        self._host = host
        self._cookie = f"judge-{port}"  # cookies do not tell ports apart

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        request = Request(scope)
        try:
            response = self._check(request)
        except HTTPException as objection:
            response = refusal(request, objection)
        await (response or self._app)(scope, receive, with_headers)

    def _check(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._is_own(name_in(host)):
            raise HTTPException(403, "the request is addressed to another host")
        if origin not in (None, f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "the request comes from another site")
        path, is_reading = request.scope["path"], request.method in ("GET", "HEAD")
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if path.startswith("/static/") or (scheme.lower() == "bearer" and self._is_token(bearer)):
            return None
        if is_reading and self._is_token(request.query_params.get("token")):
            return None if path.startswith("/api/") else self._signed_in(request)
        if not self._is_token(request.cookies.get(self._cookie)):
            raise HTTPException(
                401, "the token is missing or wrong", {"WWW-Authenticate": "Bearer"}
            )
        if not is_reading and origin is None:
            raise HTTPException(403, "a request with a cookie needs an Origin")
        return None

    def _is_own(self, name: str) -> bool:
        """Whether a request's host name is this server's.

        Beyond loopback, any IP address is allowed: unlike a stranger's domain name, it cannot be
        pointed elsewhere by DNS rebinding.
        """
        if is_loopback(name) or is_loopback(self._host):
            return is_loopback(name)
        with suppress(ValueError):
            return bool(ip_address(name))
        return name in (self._host.lower(), socket.gethostname().lower())

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())

    def _signed_in(self, request: Request) -> Response:
        """A redirect that moves the token out of the address bar and into a cookie."""
        url = request.url.remove_query_params("token")
        path = "/" + url.path.lstrip("/\\")
        response = RedirectResponse(f"{path}?{url.query}".rstrip("?"), 303)
        response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
        return response
