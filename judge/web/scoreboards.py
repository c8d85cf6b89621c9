"""The scoreboard in each form that the server gives, made once for all who watch it."""

import gzip
import time
from collections.abc import Callable
from threading import Lock

import msgspec
from msgspec.structs import replace

from judge.core.standings import standings
from judge.reports.standings import Scoreboard, as_json, as_table
from judge.store.contest_log import ContestLog
from judge.store.database import Database
from judge.web.access import Viewer

COSTLY_SIZE, STALE_SECONDS = 300, 1.0
"""A scoreboard of more submissions and rows than this may be so far behind, to spare the CPU."""


class Rendered:
    """One state of the scoreboard. Each of its forms is made when it is first asked for."""

    def __init__(self, board: Scoreboard, has_links: bool) -> None:
        self.board = board
        self._has_links = has_links
        self._forms: dict[tuple[str, bool], bytes] = {}
        self._lock = Lock()

    def table(self, *, compressed: bool = False) -> bytes:
        return self._form(
            "table", compressed, lambda: as_table(self.board, has_links=self._has_links).encode()
        )

    def json(self, *, compressed: bool = False) -> bytes:
        return self._form("json", compressed, lambda: msgspec.json.encode(as_json(self.board)))

    def _form(self, name: str, compressed: bool, make: Callable[[], bytes]) -> bytes:
        with self._lock:
            if (name, False) not in self._forms:
                self._forms[name, False] = make()
            if (name, compressed) not in self._forms:
                self._forms[name, True] = gzip.compress(self._forms[name, False], 3)
            return self._forms[name, compressed]


class Scoreboards:
    """Keeps the public scoreboard and the organiser's, and makes one again when it may differ."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = Lock()
        self._kept: dict[bool, tuple[object, object, float, Rendered]] = {}
        """For each of the two: what it shows, the history's stamp, and until when that may lag."""

    def seen_by(self, viewer: Viewer) -> Rendered:
        assert viewer.contest is not None
        log = ContestLog(self._database, viewer.contest.id)
        hidden_from = None if viewer.is_organiser else log.frozen_since(viewer.contest)
        contest = viewer.contest if viewer.sees_problems else replace(viewer.contest, problems={})
        with self._lock:
            stamp, started = self._database.stamp(), time.monotonic()
            if kept := self._kept.get(viewer.is_organiser):
                terms, old_stamp, may_lag_until, rendered = kept
                if terms == (contest, hidden_from) and (
                    stamp == old_stamp or started < may_lag_until
                ):
                    return rendered
            entries = log.entries()
            rows = standings(contest, entries, hidden_from)
            rendered = Rendered(Scoreboard(contest, rows, bool(hidden_from)), viewer.is_organiser)
            lag = STALE_SECONDS if len(entries) + len(rows) > COSTLY_SIZE else 0
            self._kept[viewer.is_organiser] = (contest, hidden_from), stamp, started + lag, rendered
            return rendered
