"""The `@{...}` directives in a Library Checker problem's task.md."""

import re

from judge.statements.source import Source
from judge.statements.tree import NEXT_SAMPLE
from judge.statements.words import words_in

_KEYWORDS = {"sample": "samples"}


def as_markdown(source: Source) -> str:
    """The text in the source's language, with its directives carried out."""
    lines, language = [], "end"
    for line in source.text.splitlines():
        if switch := re.fullmatch(r"\s*@\{lang\.(\w+)\}\s*", line):
            language = switch[1]
        elif language in ("end", source.language):
            lines.append(line)
    words, parameters = words_in(source.language), dict(source.constants)

    def expanded(match: re.Match[str]) -> str:
        kind, name = match.groups()
        if kind == "example":
            return f"\n\n{NEXT_SAMPLE}\n\n"
        if kind == "keyword":
            return words.get(_KEYWORDS.get(name, name), name)
        return _number(parameters[name]) if name in parameters else match[0]

    return re.sub(r"@\{(keyword|param|example)\.([\w.-]+)\}", expanded, "\n".join(lines))


def _number(value: str) -> str:
    """A parameter as LaTeX. A large round number is written with a power of 10 or 2."""
    if not re.fullmatch(r"[1-9]\d{4,30}", value):
        return value
    digits, number = value.rstrip("0"), int(value)
    if len(digits) == 1:
        power = f"10^{{{len(value) - 1}}}"
        return power if digits == "1" else rf"{digits} \times {power}"
    return f"2^{{{number.bit_length() - 1}}}" if number.bit_count() == 1 else value
