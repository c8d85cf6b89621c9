"""Solutions that come as text, and not as files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from judge.core.diagnostics import BadInput
from judge.core.programs import Program
from judge.core.wording import quoted
from judge.store.cache import Cache

LONGEST_NAME = 200


def check_filename(name: str) -> None:
    is_plain = name.isprintable() and not set(name) & set("/\\") and not name.startswith(".")
    if not (is_plain and 0 < len(os.fsencode(name)) <= LONGEST_NAME):
        raise BadInput(f"{quoted(name)} is not a plain file name", "write it like main.py")


@contextmanager
def as_program(cache: Cache, name: str, text: bytes, language: str | None) -> Iterator[Program]:
    check_filename(name)
    with cache.draft_folder() as folder:
        (folder / name).write_bytes(text)
        yield Program(folder / name, language, is_alone=True)
