"""The user's submissions, in SQLite. Unlike the cache, this is never deleted."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from math import isfinite
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from judge.core.diagnostics import BadInput
from judge.core.verdict import Verdict
from judge.store.private import private_folder
from judge.store.result_json import SCORES_FIELD, Json
from judge.store.stored_results import decode_result

VERSION = 1
MAX_ID = 2**63 - 1

_SCHEMA = """
CREATE TABLE submissions (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    submitted_at TEXT NOT NULL,  -- ISO 8601, UTC
    problem      TEXT NOT NULL,
    filename     TEXT NOT NULL,
    language     TEXT,
    source       BLOB NOT NULL,
    status       TEXT NOT NULL CHECK (status IN ('queued', 'running', 'done')),
    verdict      TEXT,
    score        REAL,
    max_score    REAL,
    result       TEXT            -- one submission of the JSON report, with `failure` and `terms`
)
"""


KEY_FIELD = "terms"
"""Where a stored result has the key under which `--resume` may reuse it."""


class Record(Struct, frozen=True):
    """One submission in the history, without its source and full result, which are large."""

    id: int
    submitted_at: str
    problem: str
    filename: str
    language: str | None
    status: Literal["queued", "running", "done"]
    verdict: str | None
    score: float | None
    max_score: float | None


class Filter(Struct, frozen=True):
    """The conditions on the submissions that `History.latest` lists. None allows any value."""

    problem: str | None = None
    verdict: str | None = None
    language: str | None = None
    before: int | None = None
    """An id that every listed submission must be below, for paging."""


class DamagedResult(BadInput):
    """A refusal because one submission's stored result cannot be read. The others still can."""


_COLUMNS = ", ".join(Record.__struct_fields__)
_UNKNOWN_TIME = "1970-01-01T00:00:00.000+00:00"


class History:
    """The database of submissions, which is also the server's queue.

    `add` stores a submission that is already judged. A server instead calls `enqueue`, `claim` and
    `finish`. Any thread or process may use it at any time. Failures are raised as BadInput.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, source: bytes, result: Json) -> None:
        """Stores a submission that has been judged, with its result."""
        with self._writing() as database:
            _finish(
                database,
                _insert(database, result["problem"], result["source"], None, source),
                result,
            )

    def enqueue(
        self, problem: str, filename: str, language: str | None, source: bytes, max_waiting: int
    ) -> int | None:
        """Queues a submission and gives its id, or None if `max_waiting` are waiting already.

        The submission is on the disk when this returns.
        """
        with self._writing() as database:
            query = "SELECT count(*) FROM submissions WHERE status != 'done'"
            is_full = database.execute(query).fetchone()[0] >= max_waiting
            return None if is_full else _insert(database, problem, filename, language, source)

    def claim(self) -> Record | None:
        """Marks the oldest submission that is not done as running, and gives its record.

        That may be one that was running already, when its server died.
        """
        with self._writing() as database:
            query = f"SELECT {_COLUMNS} FROM submissions WHERE status != 'done' ORDER BY id LIMIT 1"
            if row := database.execute(query).fetchone():
                database.execute("UPDATE submissions SET status = 'running' WHERE id = ?", row[:1])
            return _record(*row) if row else None

    def finish(self, id: int, result: Json) -> None:
        with self._writing() as database:
            _finish(database, id, result)

    def get(self, id: int) -> Record | None:
        rows = self._by_id(_COLUMNS, id)
        return _record(*rows[0]) if rows else None

    def source(self, id: int) -> bytes:
        return b"".join(source or b"" for (source,) in self._by_id("CAST(source AS BLOB)", id))

    def result(self, id: int) -> Json:
        """The result of a submission that is done. Raises DamagedResult."""
        text = b"".join(text or b"" for (text,) in self._by_id("CAST(result AS BLOB)", id))
        try:
            return decode_result(text)
        except ValueError as failure:
            cause = f"the result of submission {id} is damaged: {failure}"
            raise DamagedResult(cause, file=self.path) from None

    def latest(self, wanted: Filter, count: int) -> list[Record]:
        """Up to `count` submissions that match the filter, the newest first."""
        conditions = {"problem = ?": wanted.problem, "verdict = ?": wanted.verdict}
        conditions |= {"language = ?": wanted.language}
        given = {condition: value for condition, value in conditions.items() if value is not None}
        where = " AND ".join(["id < ?", *given])
        query = f"SELECT {_COLUMNS} FROM submissions WHERE {where} ORDER BY id DESC LIMIT ?"
        before = min(wanted.before or MAX_ID, MAX_ID)
        return [_record(*row) for row in self._read(query, before, *given.values(), count)]

    def best(self, problem: str, *, lower_is_better: bool = False) -> Record | None:
        """The best submission to a problem: accepted first, then by score, then the latest."""
        order = f"verdict = 'AC' DESC, score IS NULL, score {'ASC' if lower_is_better else 'DESC'}"
        query = f"SELECT {_COLUMNS} FROM submissions WHERE problem = ? AND status = 'done'"
        rows = self._read(f"{query} ORDER BY {order}, id DESC LIMIT 1", problem)
        return _record(*rows[0]) if rows else None

    def best_scores(self, problem: str, lower_is_better: bool) -> dict[str, float]:
        """The best raw score under each key that a heuristic problem's results have."""
        query = (
            f"SELECT score.key, {'min' if lower_is_better else 'max'}(score.value)"
            f" FROM submissions, json_each(result, '$.{SCORES_FIELD}') AS score"
            " WHERE problem = ? AND typeof(result) = 'text' AND json_valid(result)"
            " AND score.type IN ('integer', 'real') GROUP BY score.key"
        )
        return dict(self._read(query, problem))

    def ids_by_key(self, problem: str) -> dict[str, int]:
        """The id of the latest submission to the problem under each result key."""
        query = (
            f"SELECT json_extract(result, '$.{KEY_FIELD}'), id FROM submissions"
            " WHERE problem = ? AND typeof(result) = 'text' AND json_valid(result) ORDER BY id"
        )
        return {key: id for key, id in self._read(query, problem) if key}

    def _by_id(self, columns: str, id: int) -> list[Any]:
        query = f"SELECT {columns} FROM submissions WHERE id = ?"
        return self._read(query, id) if 0 <= id <= MAX_ID else []

    def _read(self, query: str, *values: object) -> list[Any]:
        if not self.path.exists():
            return []
        with self._connected("read") as database:
            return database.execute(query, values).fetchall() if self._version(database) else []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected("write to") as database:
            database.execute("BEGIN IMMEDIATE")
            if not self._version(database):
                database.execute(_SCHEMA)
                database.execute(f"PRAGMA user_version = {VERSION}")
            yield database
            database.execute("COMMIT")

    @contextmanager
    def _connected(self, purpose: str) -> Iterator[sqlite3.Connection]:
        try:
            private_folder(self.path.parent)
            for path in (self.path, Path(f"{self.path}-journal")):
                if path.is_fifo():  # SQLite would wait for a writer
                    raise OSError(f"{path.name} is not a regular file")
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database:
                database.text_factory = _text
                yield database
        except (OSError, sqlite3.Error) as failure:
            raise BadInput(f"cannot {purpose} the history: {failure}", file=self.path) from None

    def _version(self, database: sqlite3.Connection) -> int:
        """The version of the database's schema, or 0 for a database that is still empty."""
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
        if version not in (0, VERSION):
            cause = f"version {version} of the history is not known"
            raise BadInput(cause, "upgrade the judge", self.path)
        return version


def _record(id: int, *values: Any) -> Record:
    """A row as a record. SQLite lets a column hold any value, so one that is wrong is left out."""
    moment, problem, filename, language, status, verdict, score, max_score = values
    return Record(
        id,
        _time(moment),
        _text(problem),
        _text(filename),
        None if language is None else _text(language),
        status if status in ("queued", "running") else "done",
        verdict if verdict in list(Verdict) else None,
        *(n if isinstance(n, int | float) and isfinite(n) else None for n in (score, max_score)),
    )


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _time(value: Any) -> str:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        datetime.fromisoformat(value).astimezone()
        return str(value)
    return _UNKNOWN_TIME


def _insert(
    database: sqlite3.Connection, problem: str, filename: str, language: str | None, source: bytes
) -> int:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    columns = "submitted_at, problem, filename, language, source, status"
    insert = f"INSERT INTO submissions ({columns}) VALUES (?, ?, ?, ?, ?, 'queued')"
    return database.execute(insert, (now, problem, filename, language, source)).lastrowid or 0


def _finish(database: sqlite3.Connection, id: int, result: Json) -> None:
    """Stores a submission's result, unless it is done already: a verdict is given only once."""
    database.execute(
        "UPDATE submissions SET status = 'done', language = ?, verdict = ?, score = ?,"
        " max_score = ?, result = ? WHERE id = ? AND status != 'done'",
        (
            *(result["language"], str(result["verdict"]), result["score"], result["max_score"]),
            *(msgspec.json.encode(result).decode(), id),
        ),
    )
