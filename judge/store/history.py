"""The user's submissions, in SQLite. Unlike the cache, this is never deleted."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from judge.core.diagnostics import BadInput
from judge.store.private import private_folder

VERSION = 1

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
    result       TEXT            -- one submission of the JSON report
)
"""


class Record(Struct, frozen=True):
    problem: str
    filename: str
    language: str | None
    source: bytes
    verdict: str
    score: float | None
    max_score: float | None
    result: str


def add_record(path: Path, record: Record) -> None:
    row = asdict(record) | {
        "submitted_at": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "status": "done",
    }
    insert = f"INSERT INTO submissions ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    try:
        private_folder(path.parent)
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
            _ensure_schema(database, path)
            database.execute(insert, list(row.values()))
            database.execute("COMMIT")
    except (OSError, sqlite3.Error) as problem:
        raise BadInput(f"cannot write to the history: {problem}", file=path) from None


def _ensure_schema(database: sqlite3.Connection, path: Path) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version == 0:
        database.execute(_SCHEMA)
        database.execute(f"PRAGMA user_version = {VERSION}")
    elif version != VERSION:
        raise BadInput(f"version {version} of the history is not known", "upgrade the judge", path)
