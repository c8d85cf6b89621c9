"""The programs of a problem, and what may stand in for a checker."""

from enum import StrEnum
from pathlib import Path
from typing import Literal

from msgspec import Struct

Protocol = Literal["testlib", "icpc"]


class Program(Struct, frozen=True):
    """The source of a solution, checker, validator or generator: a file, or a folder of them."""

    path: Path
    language: str | None = None
    """None to go by the endings."""
    entry: str | None = None
    """The file or class to start, of several."""
    debug: bool = False
    """Whether to build and run it with the language's checks."""
    is_alone: bool = False
    """Whether it came by itself, so that no file near it is its own."""


class JuryProgram(Struct, frozen=True):
    program: Program
    protocol: Protocol = "testlib"


class Generation(Struct, frozen=True):
    generator: Program
    args: tuple[str, ...]
    command: str
    """As the user would write it in the spec."""
    line: int | None = None
    file: str | None = None
    """The file that it writes the test to, if not to standard output."""


class Packaging(Struct, frozen=True):
    """What a package changes about building and running its programs."""

    constants: tuple[tuple[str, str], ...] = ()
    """Each `{{name}}` in the package's own sources is replaced."""
    headers: tuple[str, ...] = ()
    """Include folders."""
    additions: tuple[tuple[str, Path], ...] = ()
    """By language, or for `default`: a folder of files to add to every solution."""
    languages: tuple[str, ...] | None = None
    """Those that solutions may use; None for all."""
    code_limit: int | None = None
    build_time: float | None = None
    build_memory: int | None = None
    file_writing: bool = True


class Compare(StrEnum):
    TOKENS = "tokens"
    LINES = "lines"
    UNORDERED_LINES = "unordered-lines"
    EXACT = "exact"


class Comparison(Struct, frozen=True):
    mode: Compare = Compare.TOKENS
    ignore_case: bool = False
    absolute_tolerance: float | None = None
    relative_tolerance: float | None = None
    exact_space: bool = False
    """Whether the white space round the tokens must be the same too."""

    @property
    def has_tolerance(self) -> bool:
        return self.absolute_tolerance is not None or self.relative_tolerance is not None
