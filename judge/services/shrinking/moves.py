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
    """Values between the two. The first few are all tried, since a fault often needs some parity.
    The rest go by the distance's bits, so that a step nearer asks mostly for the same ones again,
    whose outcomes are known, and the whole is a binary search."""
    distance, sign = abs(value - simplest), 1 if value > simplest else -1
    offsets = {0, 1, 2, 3, distance - 2}
    for bit in (bit for bit in range(distance.bit_length()) if distance >> bit & 1):
        cleared = (distance >> bit ^ 1) << bit
        offsets |= {cleared, cleared + (1 << bit) - 1}
    return (simplest + sign * offset for offset in sorted(offsets) if 0 <= offset < distance)
