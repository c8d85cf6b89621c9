"""Copies of the generated tests beside the stored ones, for people to open. None is ever read."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from judge.core.problem import Problem
from judge.formats.listing import entries
from judge.formats.native.groups import COPY
from judge.parsing.text import chunks
from judge.store.atomic import replacing
from judge.store.blobs import Blob, digest_of


def write_copies(problem: Problem, files: Iterable[tuple[str, Blob]]) -> None:
    """Not into a package. Judging goes on without them where they cannot be written."""
    for path, blob in files if problem.format == "native" else ():
        if path != os.devnull and digest_of(path) != blob.digest:
            with suppress(OSError):
                if os.path.islink(path):
                    os.unlink(path)
                with replacing(Path(path)) as copy, blob.open() as original:
                    copy.writelines(chunks(original))


def remove_stale_copies(problem: Problem) -> None:
    if not (problem.complete and problem.lock):
        return
    made = {path for case in problem.cases if case.generation for path in (case.input, case.answer)}
    for group in entries(problem.testdata):
        with suppress(OSError):
            for name in filter(COPY.fullmatch, os.listdir(group.path)):
                if (path := os.path.join(group.path, name)) not in made:
                    os.unlink(path)
