"""Starting the local runner, and stopping it."""

import fcntl
import os
import re
import secrets
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from types import FrameType
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException

from judge.core.diagnostics import BadInput, Diagnostic, Refusal, note
from judge.core.wording import shown
from judge.engine.settings import Settings
from judge.formats.workspace import Workspace
from judge.store.files import claim_file
from judge.store.history import Filter, History
from judge.store.private import private_folder
from judge.web.api import Api
from judge.web.guard import Guard
from judge.web.judging_thread import JudgingThread
from judge.web.pages import Pages
from judge.web.responses import refusal
from judge.web.site import Site
from judge.web.workspace_problems import WorkspaceProblems


class _Server(uvicorn.Server):
    def __init__(self, app: Guard, is_stopping: Event) -> None:
        config = uvicorn.Config(
            app,
            loop="asyncio",
            ws="none",
            lifespan="off",
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)
        self._is_stopping = is_stopping

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._is_stopping.set()
        super().handle_exit(sig, frame)


def serve(
    workspace: Workspace,
    settings: Settings,
    address: tuple[str, int],
    max_queued: int,
    emit: Callable[[Diagnostic], None],
) -> None:
    """Serves the workspace until a signal comes.

    A submission that is being judged at that moment stays in the queue.
    """
    token, host = _token(), address[0]
    assert workspace.history is not None
    history, problems = History(workspace.history), WorkspaceProblems(workspace)
    with _server_lock(workspace), _bound(*address) as listening:
        history.latest(Filter(), 1)  # a history that cannot be read should stop it now
        judging = JudgingThread(problems, history, settings, emit)
        site = Site(problems, history, judging, settings, max_queued, Event())
        app = Starlette(
            routes=[*Api(site).routes, *Pages(site).routes],
            exception_handlers={HTTPException: refusal, Refusal: refusal},
        )
        bound, port = listening.getsockname()[:2]
        name = socket.gethostname() if bound in ("0.0.0.0", "::") else host
        url = f"http://{f'[{name}]' if ':' in name else name}:{port}/?token={quote(token, safe='')}"
        judging.start()
        emit(note(f"serving {shown(workspace.home)}; Ctrl-C stops. Open this:\n\n    {url}\n"))
        _Server(Guard(app, token, host, port), site.is_stopping).run([listening])


def _token() -> str:
    token = os.environ.get("JUDGE_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch(r"[!-~]{1,1000}", token):
        raise BadInput("JUDGE_TOKEN cannot go in a header", "use only ASCII, and no spaces")
    return token


@contextmanager
def _server_lock(workspace: Workspace) -> Iterator[None]:
    """Takes the lock that allows only one server in a workspace.

    A second server would take the first one's running submission for an abandoned one.
    """
    with open(claim_file(private_folder(workspace.private) / "serve.lock"), "rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput("this workspace is being served already", "stop that server") from None
        yield


def _bound(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listening = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError) as failure:
        cause = str(getattr(failure, "strerror", failure)).partition(" (while")[0]
        raise BadInput(f"cannot listen on {host}:{port}: {cause}", "try another --port") from None
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
