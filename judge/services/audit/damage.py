"""Ways to damage an input or an output."""

import re
from collections.abc import Iterator

from msgspec import Struct

from judge.services.shrinking.reading import outline_of

MAX_DAMAGED_FILE_BYTES = 1 << 17
"""Files larger than this are not worth damaging."""
JUNK = b"#junk!"
BINARY = bytes([0, 255, 254, 128, 27, 1]) * 8
HUGE = b"9" * 5000

_NUMBER = re.compile(rb"(?<!\S)-?[0-9]+(?:\.[0-9]+)?(?!\S)")


class Damage(Struct, frozen=True):
    """A damaged copy of an input or an output."""

    name: str
    """A description of the damage, which follows "output" or "input" in a message."""
    data: bytes
    is_certain: bool
    """Whether the copy is certainly invalid. If not, accepting it may well be right."""


class Shape(Struct, frozen=True):
    """What some valid files have in common, which tells what is surely not valid."""

    is_numeric: bool
    has_fixed_length: bool
    has_short_numbers: bool

    @classmethod
    def of(cls, files: list[bytes]) -> "Shape":
        """The shape that these valid files share.

        Free text needs more files to show a fixed length, since it may have one by chance.
        """
        words = [data.split() for data in files]
        is_numeric = words == [_NUMBER.findall(data) for data in files]
        has_enough = len(set(files)) >= (2 if is_numeric else 4)
        return cls(
            is_numeric,
            has_fixed_length=has_enough and len(set(map(len, words))) == 1,
            has_short_numbers=not any(re.search(rb"[0-9]{30}", data) for data in files),
        )


def damaged(data: bytes, shape: Shape, *, is_input: bool) -> Iterator[Damage]:
    """Damaged copies of a valid file, one for each kind of damage that applies.

    A huge number never makes an output certainly wrong, since many problems accept any witness.
    """
    words = data.split()
    is_counted = _announces_its_end(data)
    has_end = shape.has_fixed_length or (is_counted and shape.is_numeric)
    if words:
        yield Damage("that is empty", b"", has_end or is_counted or not is_input)
    if len(words) > 1:
        shorter = data.rstrip()[: -len(words[-1])].rstrip() + b"\n"
        yield Damage("that lacks its last token", shorter, has_end)
    if words:
        yield Damage("with its last token twice", data.rstrip() + b" %s\n" % words[-1], has_end)
    is_closed = has_end or is_counted or shape.is_numeric or not is_input
    yield Damage("with a line of junk after it", data + JUNK + b"\n", is_closed)
    yield Damage("of binary data", BINARY, True)

    numbers = list(_NUMBER.finditer(data))
    places = dict(zip(("first", "second", "third"), numbers[:-1], strict=False))
    for place, number in (places | {"last": numbers[-1]} if numbers else {}).items():
        before, after = data[: number.start()], data[number.end() :]
        is_bounded = is_input and shape.has_short_numbers
        yield Damage(f"whose {place} number is huge", before + HUGE[:40] + after, is_bounded)
        yield Damage(f"whose {place} number has 5,000 digits", before + HUGE + after, False)
        yield Damage(f"whose {place} number is a word", before + JUNK + after, shape.is_numeric)


def _announces_its_end(data: bytes) -> bool:
    """Whether the file ends with a series of three or more items whose count it states."""
    outline = outline_of(data)
    last = next(reversed(outline.cells), None)
    even = (s for s in outline.series if len(s.items) > 2 and len(set(map(len, s.items))) == 1)
    return any(series.count and last in series.items[-1] for series in even)
