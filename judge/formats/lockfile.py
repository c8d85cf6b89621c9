"""lock.json: the SHA-256 of every test's input and answer."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from judge.core.diagnostics import BadInput
from judge.parsing.text import normalised
from judge.store.atomic import write_atomically
from judge.store.files import read_regular, remove

SCHEMA = 1

Digest = Annotated[str, Meta(min_length=64, max_length=64)]


class Locked(Struct, frozen=True, omit_defaults=True):
    """One test's entry in the lock: the hashes of its input and answer, and how each was made."""

    input: Digest
    answer: Digest
    answer_by: Literal["user", "reference"]
    """Who wrote the answer. Only one that the judge wrote from the reference may be rewritten."""
    command: str | None = None
    """The generator command that makes the input, or None if the input is stored."""


Lock = dict[str, Locked]


class _Header(Struct):
    schema: int


class _File(_Header, omit_defaults=True):
    tests: Lock
    constants: dict[str, str] = {}
    """The spec's constants, which are kept only to explain why tests have changed."""


def read_lock(path: Path | None) -> Lock | None:
    file = _read(path)
    return None if file is None else file.tests


def has_constants(path: Path | None, constants: Mapping[str, str]) -> bool:
    """Whether there is a lock, and it has exactly these constants."""
    file = _read(path)
    return file is not None and file.constants == constants


def changed_constants(path: Path | None, constants: Mapping[str, str]) -> list[str]:
    """A sentence for each constant whose value is not the one in the lock."""
    locked = file.constants if (file := _read(path)) else {}
    return [
        f"the constant {name} has changed from {locked[name]} to {value}"
        for name, value in constants.items()
        if locked.get(name, value) != value
    ]


def _read(path: Path | None) -> _File | None:
    if path is None or not os.path.lexists(path):
        return None
    try:
        data = normalised(read_regular(path))
        schema = msgspec.json.decode(data, type=_Header).schema
        if schema != SCHEMA:
            raise BadInput(f"schema {schema} of the lock is not known", "upgrade the judge", path)
        return msgspec.json.decode(data, type=_File)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as failure:
        fix = "restore it from version control, or delete it and run `judge lock`"
        cause = failure.strerror if isinstance(failure, OSError) else failure
        raise BadInput(f"cannot read the lock: {cause}", fix, path) from None


def encode_lock(lock: Lock, constants: Mapping[str, str] = {}) -> bytes:
    try:
        file = _File(SCHEMA, lock, dict(constants))
        return msgspec.json.format(msgspec.json.encode(file)) + b"\n"
    except UnicodeEncodeError as failure:
        raise BadInput(f"the name {failure.object} is not UTF-8", "rename the test") from None


class PendingAnswers:
    """The reference's answers that may be on the disk before the lock says whose they are.

    `judge lock` lists them in a hidden file before it writes any, and removes that after it has
    written the lock. If it is killed in between, the next one does not take them for the user's.
    """

    def __init__(self, lock: Path) -> None:
        self._path = lock.with_name(".lock-pending.json")

    def read(self) -> dict[str, list[str]]:
        """The hashes that the reference's answer may have, by test."""
        try:
            return msgspec.json.decode(read_regular(self._path), type=dict[str, list[str]])
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, msgspec.DecodeError):
            fix = "delete it, and any answers that the reference wrote since the last lock"
            cause = "cannot read what an interrupted `judge lock` left"
            raise BadInput(cause, fix, self._path) from None

    def write(self, digests: dict[str, list[str]]) -> None:
        write_atomically(self._path, msgspec.json.encode(digests))

    def remove(self) -> None:
        remove(self._path)
