"""A program as a caller gives it: a text, or a path."""

import os
from pathlib import Path

from msgspec import Struct

from judge.core.diagnostics import BadInput, StrPath
from judge.core.programs import Program, check_filename
from judge.formats.memory import as_bytes


class Source(Struct, frozen=True):
    """A program that is given as text. The file name's ending gives the language, by default."""

    text: str | bytes
    filename: str
    language: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str | bytes):
            raise TypeError(f"a source's text must be str or bytes, not {type(self.text).__name__}")
        check_filename(self.filename)


def program_of(source: Source | StrPath, language: str | None) -> Program:
    """The program of a text or at a path. `language` is for a source that names none."""
    if isinstance(source, Source):
        text = as_bytes(source.text)
        return Program.from_text(source.filename, text, source.language or language)
    path = os.path.abspath(source)
    if "\0" in path:
        raise BadInput("a path has a NUL character")
    return Program(Path(path), language)
