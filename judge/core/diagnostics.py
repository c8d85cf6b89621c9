"""What the judge has to say besides verdicts, and how it bears on the exit code."""

import os
from collections.abc import Iterable
from enum import IntEnum
from typing import Literal

from msgspec import Struct

StrPath = str | os.PathLike[str]


class Status(IntEnum):
    """Exit codes. A higher one outranks a lower one."""

    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    JUDGE_ERROR = 3


class Diagnostic(Struct, frozen=True):
    level: Literal["note", "warning", "error"]
    status: Status
    message: str
    fix: str = ""
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(map(str, filter(None, (self.file, self.file and self.line))))
        return ": ".join(filter(None, (place, "; ".join(filter(None, (self.message, self.fix))))))


def note(message: str) -> Diagnostic:
    return Diagnostic("note", Status.OK, message)


def warning(
    message: str, fix: str = "", file: StrPath | None = None, line: int | None = None
) -> Diagnostic:
    return Diagnostic("warning", Status.OK, message, fix, _name(file), line)


def error(
    message: str,
    fix: str = "",
    file: StrPath | None = None,
    line: int | None = None,
    status: Status = Status.BAD_INPUT,
) -> Diagnostic:
    return Diagnostic("error", status, message, fix, _name(file), line)


def _name(file: StrPath | None) -> str | None:
    return None if file is None else os.fspath(file)


class Refusal(Exception):
    """Work cannot go on, for the reasons given."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n".join(diagnostic.message for diagnostic in self.diagnostics))


class BadInput(Refusal):
    """The usage, a spec or the test data is at fault."""

    def __init__(
        self, message: str, fix: str = "", file: StrPath | None = None, line: int | None = None
    ) -> None:
        super().__init__([error(message, fix, file, line)])


class JudgeError(Refusal):
    """A jury program or the sandbox failed. No solution is to blame."""

    def __init__(self, message: str, fix: str = "", file: StrPath | None = None) -> None:
        super().__init__([error(message, fix, file, status=Status.JUDGE_ERROR)])


def as_refusal(failure: Refusal | OSError) -> Refusal:
    """A failure of the machine becomes a judge error. A refusal stays as it is."""
    if isinstance(failure, Refusal):
        return failure
    file = failure.filename if isinstance(failure.filename, str | os.PathLike) else None
    return JudgeError(failure.strerror or str(failure), file=file)


def in_reading_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """By file and line, each only once."""
    return sorted(dict.fromkeys(diagnostics), key=lambda found: (found.file or "", found.line or 0))


def refuse_if_any_error(diagnostics: Iterable[Diagnostic]) -> None:
    found = list(diagnostics)
    if any(diagnostic.level == "error" for diagnostic in found):
        raise Refusal(found)
