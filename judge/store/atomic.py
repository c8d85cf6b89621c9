"""Writing a file or a folder so that readers see all of it or none of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from judge.store.drafts import draft_area, draft_file, sweep

_sweep_once = lru_cache(maxsize=1024)(sweep)
"""Listing a folder for each of the thousands of files written to it would take quadratic time."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Opens a new file that replaces `path` once the block ends without an error.

    If `path` is a link, the file that it links to is replaced.
    """
    path = Path(os.path.realpath(path))
    with draft_file(_ready(path.parent)) as draft:
        with draft.open("r+b") as stream:
            yield stream
        draft.replace(path)


@contextmanager
def creating_folder(path: Path) -> Iterator[Path]:
    """An empty folder that becomes `path` once the block ends without an error."""
    with draft_area(_ready(path.parent)) as area:
        (draft := area / "content").mkdir()
        yield draft
        draft.rename(path)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


def _ready(folder: Path) -> Path:
    """The folder, made if it is missing, and without the drafts that killed judges left in it."""
    folder.mkdir(parents=True, exist_ok=True)
    _sweep_once(folder)
    return folder
