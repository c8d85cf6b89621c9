"""What both kinds of shrinking do: dropping runs of things, and lowering numbers."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Form = TypeVar("Form")
Candidate = TypeVar("Candidate")

Pass = Callable[[Form], Iterable[Iterable[Candidate]]]
"""Gives, for each spot that it can work on, what to try there, boldest first. The candidates
must be made lazily, because spots that have been tried are passed over."""


def runs(length: int) -> Iterator[range]:
    """The halves, then the quarters, and so on down to single items. Never all of them."""
    size = length
    while size > 1:
        size = (size + 1) // 2
        for end in range(length, 0, -size):
            yield range(max(end - size, 0), end)


def nearer(value: int, simplest: int) -> Iterator[int]:
    """Values between the two. The first few are all tried, since a fault often needs some parity,
    and then the steps halve."""
    distance, sign = abs(value - simplest), 1 if value > simplest else -1
    halving = (distance - (distance >> shift) for shift in range(1, distance.bit_length()))
    for offset in dict.fromkeys((*range(4), *halving, distance - 2)):
        if 0 <= offset < distance:
            yield simplest + sign * offset
