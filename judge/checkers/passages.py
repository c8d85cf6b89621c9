"""The lines around a fault that lies too deep in an output for its beginning to show it."""

import os
import re

from judge.checkers.comparison import compare
from judge.checkers.explain import Source, position
from judge.core.programs import Comparison
from judge.core.results import Outcome, Passage
from judge.core.wording import printable

SHOWN_LINES, SHOWN_COLUMNS = 12, 24
"""How much of an output's beginning is in view, when it stands beside the input and the answer."""

_LINES_AROUND = 3
_WIDTH = 100
_LEAD = 12
"""How much of a long line is shown before the fault."""
_WINDOW = 1 << 14


def passages(outcome: Outcome, output: Source, answer: Source) -> tuple[Passage | None, ...]:
    """The output and the answer where they first differ, or two Nones if that is no help."""
    place = outcome.place
    if place is None and re.search(r"[0-9](st|nd|rd|th) \w+ differ", outcome.message):
        place = compare(Comparison(), answer, output).place  # as testlib's own checkers do
    if place is None:
        return None, None
    found = _around(output, place[0]), _around(answer, place[1])
    if not any(is_hidden for _, is_hidden in found):
        return None, None
    return tuple(passage for passage, _ in found)


def last_passage(output: Source) -> Passage | None:
    """How an output ends, which for a run that crashed is how far it got."""
    passage, _ = _around(output, None)
    return passage if passage.line > SHOWN_LINES else None


def _around(source: Source, offset: int | None) -> tuple[Passage, bool]:
    """The passage around an offset, or the end, and whether the beginning would not show it."""
    with source.open() as stream:
        size = stream.seek(0, os.SEEK_END)
        if offset is None:
            stream.seek(max(size - _WINDOW, 0))
            offset = stream.tell() + max(len(stream.read().rstrip()) - 1, 0)
        start = stream.seek(max(offset - _WINDOW, 0))
        *before, head = stream.read(offset - start).split(b"\n")
        tail, *after = stream.read(_WINDOW).rstrip().split(b"\n")
    line, column = position(source, offset)
    is_far = column > SHOWN_COLUMNS
    if is_far:  # the lines around it would show nothing that belongs to the place
        lead = head[-_LEAD:]
        head, before, after = b"..." + lead[lead.find(b" ") + 1 :], [], []
    before = before[bool(start) :][-_LINES_AROUND:]  # the window may begin inside a line
    rows = (row.rstrip() for row in (*before, head + tail, *after[:_LINES_AROUND]))
    text = "\n".join(printable(row[:_WIDTH]) + "..." * (len(row) > _WIDTH) for row in rows)
    return Passage(text, line - len(before), line), is_far or line > SHOWN_LINES
