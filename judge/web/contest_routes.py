"""The routes that only a contest has: its clock, its scoreboard and its clarifications."""

from collections.abc import Callable
from typing import Annotated

from markupsafe import Markup
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from judge.core.contest import Contest
from judge.core.wording import printable
from judge.reports.standings import as_csv, as_page
from judge.store.contest_log import Clarification, ContestLog
from judge.web.access import Audience, Viewer, route, utc_now, viewer_of
from judge.web.responses import attachment, json, page
from judge.web.scoreboards import Scoreboards
from judge.web.site import Site, is_id
from judge.web.uploads import read_json

MAX_TEXT_LENGTH = 4000
MAX_OPEN_QUESTIONS = 5


class _Message(Struct, frozen=True):
    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH, pattern=r"\S")]
    problem: str | None = None
    public: bool = False


class ContestRoutes:
    """The handlers of a contest's routes. Give `routes` to the application."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._scoreboards = Scoreboards(site.history.database)
        everyone = Audience.PARTICIPANTS
        self.routes = [
            route("/scoreboard", self._scoreboard_page, everyone),
            route("/scoreboard/table", self._scoreboard_table, everyone),
            route("/standings.csv", self._standings_csv, everyone),
            route("/standings.html", self._standings_html, everyone),
            route("/clarifications", self._clarifications_page, everyone),
            route("/api/contest", self._state, everyone),
            route("/api/scoreboard", self._scoreboard_json, everyone),
            route("/api/clarifications", self._clarifications, everyone),
            route("/api/clarifications", self._post, everyone, "POST"),
            route("/api/clarifications/{id}/answer", self._answer, method="POST"),
            route(
                "/api/unfreeze", lambda request: self._set_unfrozen(request, True), method="POST"
            ),
            route("/api/freeze", lambda request: self._set_unfrozen(request, False), method="POST"),
        ]

    def _scoreboard_page(self, request: Request) -> Response:
        viewer = viewer_of(request)
        contest = _contest_of(viewer)
        return page(
            request,
            "contest_scoreboard",
            table=Markup(self._scoreboards.seen_by(viewer).table().decode()),
            is_frozen=bool(self._log(viewer).frozen_since(contest)),
            may_be_frozen=bool(contest.frozen_since(utc_now())),
        )

    def _scoreboard_table(self, request: Request) -> Response:
        rendered = self._scoreboards.seen_by(viewer_of(request))
        return _compressed_if_possible(request, rendered.table, "text/html")

    def _scoreboard_json(self, request: Request) -> Response:
        rendered = self._scoreboards.seen_by(viewer_of(request))
        return _compressed_if_possible(request, rendered.json, "application/json")

    def _standings_csv(self, request: Request) -> Response:
        content = as_csv(self._scoreboards.seen_by(viewer_of(request)).board)
        return Response(content, headers=attachment("standings.csv"), media_type="text/csv")

    def _standings_html(self, request: Request) -> Response:
        content = as_page(self._scoreboards.seen_by(viewer_of(request)).board)
        return Response(content, headers=attachment("standings.html"), media_type="text/html")

    def _set_unfrozen(self, request: Request, is_unfrozen: bool) -> Response:
        viewer = viewer_of(request)
        contest, log = _contest_of(viewer), self._log(viewer)
        is_frozen = bool(log.frozen_since(contest))
        if not (is_frozen or contest.frozen_since(utc_now())):
            raise HTTPException(409, "the contest's freeze has not begun")
        if is_frozen == is_unfrozen:
            log.set_unfrozen(is_unfrozen)
            log.keep_freeze(contest)
        return json({"frozen": not is_unfrozen})

    def _state(self, request: Request) -> Response:
        viewer, now = viewer_of(request), utc_now()
        contest, visible = _contest_of(viewer), self._visible(viewer)
        news = [c.asked_at for c in visible if c.answer is None] if viewer.is_organiser else []
        news += [c.answered_at for c in visible if c.answered_at and not viewer.is_organiser]
        return json(
            {
                "name": contest.name,
                "scoring": contest.rules,
                "participant": viewer.participant,
                "now": now,
                "start": contest.start,
                "end": contest.end,
                "freezes_at": contest.freezes_at,
                "frozen": bool(self._log(viewer).frozen_since(contest)),
                "news": news,
            }
        )

    def _clarifications_page(self, request: Request) -> Response:
        viewer = viewer_of(request)
        return page(
            request,
            "clarifications",
            clarifications=self._visible(viewer),
            problems=self._site.problem_ids(viewer),
            longest=MAX_TEXT_LENGTH,
        )

    def _clarifications(self, request: Request) -> Response:
        return json(list(map(asdict, self._visible(viewer_of(request)))))

    def _visible(self, viewer: Viewer) -> list[Clarification]:
        """A participant sees their own, and the public ones without the name of whoever asked.

        Those about a problem wait for the start.
        """
        everything = self._log(viewer).clarifications()
        if viewer.is_organiser:
            return everything
        return [
            one if one.participant == viewer.participant else replace(one, participant=None)
            for one in everything
            if one.participant == viewer.participant or one.is_public
            if viewer.sees_problems or not one.problem
        ]

    async def _post(self, request: Request) -> Response:
        """Takes a participant's question, or the organiser's announcement."""
        viewer, message = viewer_of(request), await read_json(request, _Message, "`text`")
        problem, text, log = (
            message.problem or None,
            printable(message.text.strip()),
            self._log(viewer),
        )
        if problem and problem not in self._site.problem_ids(viewer):
            raise HTTPException(404, "there is no such problem")
        if viewer.participant is None:
            return json({"id": await run_in_threadpool(log.announce, problem, text)}, 201)
        id = await run_in_threadpool(log.ask, viewer.participant, problem, text, MAX_OPEN_QUESTIONS)
        if id is None:
            raise HTTPException(429, f"you have {MAX_OPEN_QUESTIONS} questions with no answer yet")
        return json({"id": id}, 201)

    async def _answer(self, request: Request) -> Response:
        id, message = request.path_params["id"], await read_json(request, _Message, "`text`")
        log, text = self._log(viewer_of(request)), printable(message.text.strip())
        if not (
            is_id(id)
            and await run_in_threadpool(log.answer, int(id), text, is_public=message.public)
        ):
            raise HTTPException(404, "there is no such question")
        return json({"id": int(id)})

    def _log(self, viewer: Viewer) -> ContestLog:
        return ContestLog(self._site.history.database, _contest_of(viewer).id)


def _contest_of(viewer: Viewer) -> Contest:
    assert viewer.contest is not None, "these routes are served only with a contest"
    return viewer.contest


def _compressed_if_possible(request: Request, form: Callable[..., bytes], kind: str) -> Response:
    """Hundreds of people fetch the scoreboard every few seconds, often on one wireless network."""
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return Response(form(), media_type=kind)
    return Response(form(compressed=True), headers={"Content-Encoding": "gzip"}, media_type=kind)
