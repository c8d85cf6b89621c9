"""lock.json: the SHA-256 of every test's input and answer."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from judge.core.diagnostics import BadInput
from judge.parsing.text import normalised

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


class _File(_Header):
    tests: Lock


def read_lock(path: Path | None) -> Lock | None:
    if path is None or not path.exists():
        return None
    try:
        data = normalised(path.read_bytes())
        schema = msgspec.json.decode(data, type=_Header).schema
        if schema != SCHEMA:
            raise BadInput(f"schema {schema} of the lock is not known", "upgrade the judge", path)
        return msgspec.json.decode(data, type=_File).tests
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as failure:
        fix = "restore it from version control, or delete it and run `judge lock`"
        raise BadInput(f"cannot read the lock: {failure}", fix, path) from None


def encode_lock(lock: Lock) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(_File(SCHEMA, lock))) + b"\n"
    except UnicodeEncodeError as failure:
        raise BadInput(f"the name {failure.object} is not UTF-8", "rename the test") from None
