"""Copies of the generated tests beside the stored ones, for people to open. None is ever read."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from judge.core.diagnostics import Diagnostic
from judge.core.problem import Problem
from judge.formats.listing import entries
from judge.formats.native.groups import COPY, reserved_name
from judge.parsing.text import chunks
from judge.store.atomic import replacing
from judge.store.blobs import Blob, Blobs, digest_of


def write_copies(problem: Problem, files: Iterable[tuple[str, Blob]]) -> None:
    """Not into a package. Judging goes on without them where they cannot be written."""
    for path, blob in files if problem.format == "native" else ():
        if path != os.devnull and digest_of(path) != blob.digest:
            with suppress(OSError):
                if os.path.islink(path):
                    os.unlink(path)
                with replacing(Path(path)) as copy, blob.open() as original:
                    copy.writelines(chunks(original))


def remove_stale_copies(problem: Problem, blobs: Blobs) -> Iterator[Diagnostic]:
    """A name such as gen-random-10000000.in may well be the user's own, so such a file is removed
    only if the cache shows that the judge made it."""
    if not (problem.complete and problem.lock):
        return
    made = {path for case in problem.cases if case.generation for path in (case.input, case.answer)}
    for entry in (entry for group in entries(problem.testdata) for entry in entries(group.path)):
        name = COPY.fullmatch(entry.name)
        if not name or entry.path in made:
            continue
        if name[1].isdigit() and not blobs.find(digest_of(entry.path)):
            yield reserved_name(entry.path)
        else:
            with suppress(OSError):
                os.unlink(entry.path)
