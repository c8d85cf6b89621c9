"""Cutting C or C++ into lines as the preprocessor does, to tell directives from other text."""

import re
from collections.abc import Iterator

from msgspec import Struct

from judge.core.diagnostics import BadInput

_CONTINUATION = r"\\[ \t]*\n"
_TOKENS = re.compile(
    rf"""(?sx)
      (?P<comment> //(?:{_CONTINUATION}|[^\n])* | /\*.*?\*/ )
    | (?:u8|[uUL])?R"(?P<delimiter>[^\s()\\]{{0,16}})\(.*?\)(?P=delimiter)"
    | (?P<unclosed> /\* | (?:u8|[uUL])?R"[^\s()\\]{{0,16}}\( )
    | "(?:{_CONTINUATION}|\\.|[^"\\\n])*"?
    | '(?:{_CONTINUATION}|\\.|[^'\\\n])*'?
    | [0-9](?:'?\w|\.)*     # so that the quote in 1'000 opens nothing
    | \w+
    | {_CONTINUATION}
    | .
    """
)


class Line(Struct, frozen=True):
    """A logical line. A comment, a raw string or a backslash may spread it over several."""

    number: int
    text: str
    """The line as it is written, with its newline."""
    directive: str | None
    """The word after the #, or None if the line is no directive."""
    code: str
    """What follows that word, or else the whole line, without comments and continuations."""


def lines_of(text: str, path: str) -> Iterator[Line]:
    """The lines of a file. Raises BadInput for a comment or a raw string that never ends."""
    if re.search(rf"{_CONTINUATION}\Z", text):
        text += "\n"  # or the line would go on into whatever follows the file
    start, number, pieces = 0, 1, []
    for token in _TOKENS.finditer(text):
        if token["unclosed"]:
            line = text.count("\n", 0, token.start()) + 1
            raise BadInput(f"this `{token[0]}` is never closed", file=path, line=line)
        pieces.append(" " if token["comment"] else token[0])
        if token[0] == "\n":
            written = text[start : token.end()]
            code = re.sub(_CONTINUATION, "", "".join(pieces)).strip()
            if directive := re.fullmatch(r"(?s)(?:#|%:)\s*(\w*)\s*(.*)", code):
                yield Line(number, written, directive[1], directive[2])
            else:
                yield Line(number, written, None, code)
            start, number, pieces = token.end(), number + written.count("\n"), []


def include_guard(lines: list[Line]) -> str | None:
    """The macro of the #ifndef and #define that enclose all of a file's code, if there are such."""
    code = [line for line in lines if (line.directive or line.code) and not is_pragma_once(line)]
    if len(code) < 3 or code[1].directive != "define":
        return None
    macro = macro_of(code[1])
    opening = (code[0].directive, re.sub(r"[\s()]", "", code[0].code))
    if opening not in (("ifndef", macro), ("if", f"!defined{macro}")):
        return None
    depth = 0
    for line in code[:-1]:
        depth += opens_condition(line) - (line.directive == "endif")
        if depth == 0 or (depth == 1 and starts_other_branch(line)):
            return None
    return macro if code[-1].directive == "endif" else None


def macro_of(line: Line) -> str:
    """The macro that a #define or an #undef names."""
    return re.split(r"\W", line.code, maxsplit=1)[0]


def is_pragma_once(line: Line) -> bool:
    return (line.directive, line.code) in (("pragma", "once"), (None, '_Pragma("once")'))


def opens_condition(line: Line) -> bool:
    return line.directive in ("if", "ifdef", "ifndef")


def starts_other_branch(line: Line) -> bool:
    return line.directive in ("else", "elif", "elifdef", "elifndef")
