"""Guessing which numbers in an input announce how many cases, lines or tokens follow.

A layout is a few steps that, taken once or once for each case, use up the lines exactly.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import islice

from msgspec import Struct

MAX_STEPS = 8
MAX_GUESSES = 20_000
MAX_HEADER_LENGTH = 8

Line = list[bytes]
Place = tuple[int, int]
"""A line, and a word on it."""


class Kind(Enum):
    PLAIN = auto()
    """A line that nothing announces. If it is short, its numbers may be counts."""
    ROW = auto()
    """A line of so many words, or one word of so many characters."""
    TABLE = auto()
    """So many lines that are as wide as each other, or that each begin with their own length."""
    LIST = auto()
    """So many lines of any kind."""


class Step(Struct, frozen=True):
    kind: Kind
    count: int = 0
    """Which of the case's numbers announces it."""
    fewer: int = 0
    """1 for the likes of a tree's edges."""


class Section(Struct, frozen=True):
    step: Step
    lines: range
    counts: tuple[Place, ...]
    """The numbers of its case that come before it."""


Case = list[Section]


def number_at(lines: Sequence[Line], place: Place) -> int:
    return int(lines[place[0]][place[1]])


def is_count(word: bytes) -> bool:
    return word.isdigit() and len(word) < 10 and (word == b"0" or not word.startswith(b"0"))


def counts_itself(line: Line) -> bool:
    return bool(line) and line[0] == b"%d" % (len(line) - 1)


def width_fits(line: Line, count: int) -> bool:
    return len(line) == count or (len(line) == 1 and len(line[0]) == count)


def ends_with_sentinel(lines: Sequence[Line]) -> bool:
    """Whether lines that are all alike end with the only one of zeros."""
    zeros = [number for number, line in enumerate(lines) if set(line) in ({b"0"}, {b"-1"})]
    if len(lines) < 2 or zeros != [len(lines) - 1]:
        return False
    is_counted = lines[0] == [b"%d" % (len(lines) - 1)]
    return len(set(map(len, lines))) == 1 and not is_counted


def find_cases(lines: Sequence[Line]) -> list[Case] | None:
    """If there are several cases, the first line counts them, and is in none. Of the layouts that
    fit, the one with the fewest lines unexplained wins, and then the shortest."""
    ways = [(0, 1)]
    if lines and len(lines[0]) == 1 and is_count(lines[0][0]) and 1 < int(lines[0][0]) < len(lines):
        ways.append((1, int(lines[0][0])))
    fitting = (
        cases
        for start, repeats in ways
        for steps in islice(_layouts(lines, start, [], ()), MAX_GUESSES)
        if (cases := _fit(lines, steps, start, repeats))
    )
    return min(fitting, key=_doubt, default=None)


def _doubt(cases: list[Case]) -> tuple[int, ...]:
    steps = [section.step for section in cases[0]]
    kinds = [step.kind for step in steps]
    guesses = kinds.count(Kind.PLAIN) + kinds.count(Kind.LIST)
    return guesses, kinds.count(Kind.LIST), sum(step.fewer for step in steps), len(steps)


def _layouts(
    lines: Sequence[Line], at: int, steps: list[Step], counts: tuple[Place, ...]
) -> Iterator[list[Step]]:
    """Every series of steps that fits the lines from `at` on, whether or not it uses them up."""
    if steps:
        yield steps
    if at == len(lines) or len(steps) == MAX_STEPS or (steps and steps[-1].kind is Kind.LIST):
        return
    heights = {step.count for step in steps if step.kind is Kind.TABLE}
    announced = (
        Step(kind, count, fewer)
        for fewer in (0, 1)
        for kind in (Kind.ROW, Kind.TABLE, Kind.LIST)
        for count in range(len(counts))
        if not (kind is Kind.LIST and (fewer or count in heights))
    )
    for step in (*announced, Step(Kind.PLAIN)):
        if height := _height(lines, at, step, counts):
            yield from _layouts(lines, at + height, [*steps, step], _more(lines, at, step, counts))


def _fit(lines: Sequence[Line], steps: list[Step], at: int, repeats: int) -> list[Case] | None:
    cases = []
    for _ in range(repeats):
        case: Case = []
        counts: tuple[Place, ...] = ()
        for step in steps:
            if (height := _height(lines, at, step, counts)) is None:
                return None
            case.append(Section(step, range(at, at + height), counts))
            at, counts = at + height, _more(lines, at, step, counts)
        cases.append(case)
    return cases if at == len(lines) else None


def _more(
    lines: Sequence[Line], at: int, step: Step, counts: tuple[Place, ...]
) -> tuple[Place, ...]:
    if step.kind is not Kind.PLAIN or len(lines[at]) > MAX_HEADER_LENGTH:
        return counts
    return (*counts, *((at, index) for index, word in enumerate(lines[at]) if is_count(word)))


def _height(lines: Sequence[Line], at: int, step: Step, counts: tuple[Place, ...]) -> int | None:
    """The number of lines that the step takes, or None if it does not fit."""
    if step.kind is Kind.PLAIN:
        return 1 if at < len(lines) else None
    if step.count >= len(counts):
        return None
    count = number_at(lines, counts[step.count]) - step.fewer
    if step.kind is Kind.ROW:
        return 1 if at < len(lines) and width_fits(lines[at], count) else None
    if not 0 <= count <= len(lines) - at:
        return None
    rows = range(at, at + count)
    is_even = step.kind is Kind.LIST or all(len(lines[row]) == len(lines[at]) for row in rows)
    return count if is_even or all(counts_itself(lines[row]) for row in rows) else None
