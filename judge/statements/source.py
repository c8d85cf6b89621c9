"""Choosing a problem's document, and reading its text, pictures and translated headings.

A document can only use files inside its problem's folder.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import yaml
from msgspec import Struct

from judge.core.diagnostics import BadInput
from judge.core.documents import DEFAULT_LANGUAGE, PICTURE_ENDINGS, Document, Syntax
from judge.core.documents import Kind as Kind
from judge.core.limits import MIB
from judge.core.paths import stays_within
from judge.core.problem import Problem
from judge.core.wording import quoted, size
from judge.disk.files import open_regular
from judge.formats.documents import by_language
from judge.languages.gathering.folders import substituted
from judge.parsing.text import normalised
from judge.statements.latex_syntax import VERBATIM, caption_in

MAX_DOCUMENT_BYTES = MIB
MAX_INPUTS = 100

_INPUT = re.compile(
    r"\\(?:input|include|(?P<listing>lstinputlisting|verbatiminput\*?|VerbatimInput|inputminted)"
    r"(?P<options>\[[^][]*\])?(?:\{[\w+]*\}(?=\{))?)\s*\{(?P<name>[^{}\n]*)\}"
    rf"|{VERBATIM.pattern}|\\.|%.*"
)
"""Code, escapes and comments are matched too, so that an \\input in them is skipped."""
_INPUT_IN_ALLTT = re.compile(r"\\input\s*\{(?P<name>[^{}\n]*)\}")
_OLYMP = re.compile(r"(?m)^[^%\n]*\\(begin\{problem\}|InputFile\b|createsection)")
"""Signs of LaTeX that is written for Polygon's olymp.sty, or the CMS booklet that grew from it.

`judge import` keeps such a statement as it is.
"""


class Piece(Struct, frozen=True):
    """A stretch of a document's text that comes from one file."""

    start: int
    """Its first line in the document's text."""
    file: Path
    line: int
    """Its first line in the file."""


class DocumentText(Struct, frozen=True):
    """Everything that affects how a document is parsed, so that it can be a cache key."""

    text: str
    syntax: Syntax
    language: str
    problem_name: str
    constants: tuple[tuple[str, str], ...]
    time_limit: float | None
    """None if the time limit is inferred."""
    pieces: tuple[Piece, ...]
    """Where the text came from, in order. There are several pieces only if it has `\\input`."""

    def origin_of(self, line: int) -> tuple[Path, int]:
        """The file that has this line of the text, and the line's number there."""
        piece = next(one for one in reversed(self.pieces) if one.start <= line)
        return piece.file, piece.line + line - piece.start


def documents(problem: Problem, kind: Kind) -> list[Document]:
    """One document for each language, the preferred first. Links out of the problem are ignored."""
    return list(by_language(problem.files, kind).values())


def in_language(available: Sequence[Document], language: str) -> Document | None:
    """The document in this language, or else in a variety of it, as `pt-BR` is of `pt`."""
    wanted = language.lower()
    exact = (one for one in available if one.language.lower() == wanted)
    related = (one for one in available if one.language.split("-")[0] == wanted.split("-")[0])
    return next(exact, None) or next(related, None)


def read_document(problem: Problem, document: Document) -> DocumentText:
    """The document's text, with the problem's constants and any files of `\\input` put in."""
    text, pieces = read_text(document.path), [Piece(1, document.path, 1)]
    if document.syntax in (Syntax.LATEX, Syntax.POLYGON):
        text, pieces = _with_inputs(text, document, problem.files.folder)
    constants = problem.constants | dict(document.parameters)
    # Each way of naming a constant ends in a brace.
    _check_size(sum(text.count(name + "}") * len(value) for name, value in constants.items()))
    text = substituted(text.encode(), problem.constants).decode()
    name, syntax = problem.name or problem.id, document.syntax
    if syntax is Syntax.LATEX and _OLYMP.search(text) and "\\problemname" not in text:
        syntax = Syntax.POLYGON
    time_limit = None if problem.infers_time_limit else problem.limits.time
    values = tuple(constants.items())
    return DocumentText(text, syntax, document.language, name, values, time_limit, tuple(pieces))


def lines_in_language(source: DocumentText) -> Iterator[str | None]:
    """Each line of a Library Checker document, or None if it is not part of the chosen language."""
    language = "end"
    for line in source.text.split("\n"):
        if switch := re.fullmatch(r"\s*@\{lang\.(\w+)\}\s*", line):
            language = switch[1]
        yield line if not switch and language in ("end", source.language) else None


def read_text(path: Path) -> str:
    try:
        with open_regular(path) as file:
            data = file.read(MAX_DOCUMENT_BYTES + 1)
        _check_size(len(data))
        return normalised(data).decode(errors="replace")
    except UnicodeError:
        raise BadInput("the file is not valid UTF-16 or UTF-32", "save it as UTF-8") from None
    except OSError as failure:
        raise BadInput(f"{quoted(path.name)} cannot be read: {failure.strerror}") from None


def found_pictures(problem: Problem, document: Document, names: Iterable[str]) -> dict[str, Path]:
    """The file for each of the names that is a picture inside the problem's folder."""
    paths = {name: find_picture(problem, document, name) for name in names}
    return {name: path for name, path in paths.items() if path}


def find_picture(problem: Problem, document: Document, name: str) -> Path | None:
    """The picture that a document names. An editorial may use those of the statement."""
    folders = dict.fromkeys(one.path.parent for one in (document, *problem.files.statements))
    names = [name, unquote(name), *(name + ending for ending in PICTURE_ENDINGS)]
    names = [name for name in names if name.lower().endswith(PICTURE_ENDINGS)]
    return first_file((folder / n for folder in folders for n in names), problem.files.folder)


def first_file(candidates: Iterable[Path], home: Path) -> Path | None:
    """The first of the paths that is a file in `home`, spelled without links or `..`."""
    for path in candidates:
        with suppress(OSError, ValueError):  # a name that is too long, or has a null in it
            if stays_within(path, home) and path.is_file():
                return home / path.resolve().relative_to(home.resolve())
    return None


def words_in(language: str) -> dict[str, str]:
    """The headings in this language, by key. Any that it lacks are in English."""
    table = _headings()
    return table[DEFAULT_LANGUAGE] | table.get(language.partition("-")[0], {})


@cache
def _headings() -> dict[str, dict[str, str]]:
    return dict(yaml.safe_load(Path(__file__).with_name("words.yaml").read_bytes()))


def _with_inputs(text: str, document: Document, home: Path) -> tuple[str, list[Piece]]:
    count, length, lines = 0, len(text), 1
    parts: list[str] = []
    pieces: list[Piece] = []

    def add(text: str, start: int, end: int, file: Path) -> None:
        nonlocal lines
        pieces.append(Piece(lines, file, 1 + text.count("\n", 0, start)))
        parts.append(text[start:end])
        lines += parts[-1].count("\n")

    def include(text: str, file: Path) -> None:
        nonlocal count, length
        position = 0
        for match in _inputs_in(text):
            name = match["name"]
            names = [name] if match.groupdict().get("listing") else [f"{name}.tex", name]
            path = first_file((document.path.parent / name for name in names), home)
            if path is None or (included := _included(match, path)) is None:
                continue  # pandoc cannot read it either, and says so
            count, length = count + 1, length + len(included)
            _check_size(length)
            if count > MAX_INPUTS:
                cause = f"this has over {MAX_INPUTS} uses of \\input"
                raise BadInput(cause, "look for a file that includes itself")
            add(text, position, match.start(), file)
            include(included, path)
            position = match.end()
        add(text, position, len(text), file)

    include(text, document.path)
    return "".join(parts), pieces


def _inputs_in(text: str) -> Iterator[re.Match[str]]:
    """The commands that read a file. `alltt` is the one kind of code in which they work."""
    for match in _INPUT.finditer(text):
        if match["environment"] == "alltt":
            yield from _INPUT_IN_ALLTT.finditer(text, *match.span("lines"))
        elif match["name"]:
            yield match


def _included(command: re.Match[str], path: Path) -> str | None:
    """The LaTeX that replaces a command which reads this file, or None if it cannot be replaced."""
    if command.re is _INPUT_IN_ALLTT:
        return read_text(path).removesuffix("\n")
    if not command["listing"]:
        return read_text(path) if path.suffix in (".tex", ".tikz") else None
    options, text = command["options"] or "", read_text(path)
    bounds = dict(re.findall(r"\b(first|last)line\s*=\s*(\d{1,9})\s*[],]", options))
    # To ignore another way of choosing lines would show more of the file than was meant.
    choices = re.findall(r"\b(?:firstline|lastline|linerange)\b", options)
    if len(choices) > len(bounds) or r"\end{verbatim}" in text:
        return None
    lines = text.removesuffix("\n").split("\n")
    chosen = lines[max(int(bounds.get("first", 1)) - 1, 0) : int(bounds.get("last", len(lines)))]
    return "\n".join([caption_in(options) + r"\begin{verbatim}", *chosen, r"\end{verbatim}"])


def _check_size(count: int) -> None:
    if count > MAX_DOCUMENT_BYTES:
        raise BadInput(f"this is over the limit of {size(MAX_DOCUMENT_BYTES)}")
