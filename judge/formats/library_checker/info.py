"""info.toml, which declares a problem's tests, solutions and parameters."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from judge.core.diagnostics import BadInput, Diagnostic, warning
from judge.core.limits import MIB
from judge.core.wording import size, suggestion
from judge.parsing.text import normalised
from judge.parsing.values import MAX_SECONDS
from judge.store.files import open_regular

MAX_FILE_BYTES = 4 * MIB
MAX_TESTS = 10_000

FileName = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f]{1,200}\Z")]


class TestsEntry(Struct, frozen=True):
    """A generator in gen/ and how often to run it, or a series of that many stored inputs."""

    name: FileName
    number: Annotated[int, Meta(ge=0)]


class SolutionEntry(Struct, frozen=True):
    """A solution in sol/, with the verdict that it must get and those that it may."""

    name: FileName
    expect: Literal["", "AC", "WA", "RE", "TLE"] = ""
    wrong: bool = False
    """The older way to write `expect = "WA"`."""
    allow_wa: bool = False
    allow_re: bool = False
    allow_tle: bool = False
    function: bool = False
    """Whether it is built with grader/. The judge tells that from its lack of a `main`."""


class Info(Struct, frozen=True):
    """The whole of an info.toml."""

    timelimit: Annotated[float, Meta(ge=0.001, le=MAX_SECONDS)]
    tests: list[TestsEntry]
    title: str = ""
    forum: str = ""
    checker: FileName = "checker.cpp"
    verifier: FileName = "verifier.cpp"
    solutions: list[SolutionEntry] = []
    params: dict[str, int | float | str] = {}

    @property
    def params_header(self) -> bytes:
        """The text of params.h, in which each parameter is a macro."""
        lines = (f"#define {name} {_literal(value)}\n" for name, value in self.params.items())
        return "".join(lines).encode()


def _literal(value: float | str) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    return f"(long long){value}" if isinstance(value, int) else str(value)


def read_info(file: Path, diagnostics: list[Diagnostic]) -> Info:
    """Reads an info.toml, with a warning for each unknown key. Raises BadInput if it is wrong."""
    try:
        table = tomllib.loads(read_text(file))
        info = msgspec.convert(table, Info)
    except (ValueError, RecursionError, msgspec.ValidationError) as failure:
        raise BadInput(f"cannot read the problem: {failure}", file=file) from None
    if not 0 < sum(entry.number for entry in info.tests) <= MAX_TESTS:
        raise BadInput(f"a problem must have from 1 to {MAX_TESTS:,} tests", file=file)
    keys_by_table = [
        (table, Info.__struct_fields__),
        *((entry, TestsEntry.__struct_fields__) for entry in table["tests"]),
        *((entry, SolutionEntry.__struct_fields__) for entry in table.get("solutions", ())),
    ]
    for given, known in keys_by_table:
        for key in sorted(given.keys() - known):
            diagnostics.append(warning(f"unknown key `{key}`", suggestion(key, known), file))
    return info


def read_text(file: Path) -> str:
    """The text of info.toml or hash.json. Raises BadInput, or UnicodeError if it is no text."""
    try:
        with open_regular(file) as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as failure:
        raise BadInput(f"cannot read the file: {failure.strerror}", file=file) from None
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"the file is over the limit of {size(MAX_FILE_BYTES)}", file=file)
    return normalised(data).decode()
