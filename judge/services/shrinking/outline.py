"""An input's structure, which lets items be removed while the counts before them stay right."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby

from msgspec import Struct

Cell = tuple[int, int, int]
"""A word's position in the original input: its line, its index on that line, and 0.

A word that is itself a series has a cell for each character, whose third number counts from 1.
"""
Item = list[Cell]
"""The cells that are removed together, such as a line, a column or a whole case."""


class Relation(Struct, frozen=True):
    """A constraint that two numbers seem meant to obey, as an index and a length do.

    The two ends of a range are another example.
    """

    left: Cell
    holds: Callable[[int, int], bool]
    right: Cell


class Series(Struct, frozen=True):
    """A sequence of items, any of which may be removed, such as an array's elements."""

    count: Cell | None
    """The cell that says how many items there are, if there is one."""
    items: list[Item]


class Outline(Struct, frozen=True):
    """An input as cells of text, with the series and the relations that were guessed among them.

    Get one from `outline_of`. `changed` and `without` give edited copies, and `text` turns an
    outline back into an input.
    """

    cells: dict[Cell, bytes]
    """The text of each cell, in the input's order."""
    series: list[Series]
    """Every series, with outer ones before those inside them."""
    relations: list[Relation]

    @property
    def counts(self) -> set[Cell]:
        return {series.count for series in self.series if series.count}

    @property
    def satisfies_relations(self) -> bool:
        """Whether every relation between the remaining cells is still true."""
        cells = self.cells
        kept = (r for r in self.relations if r.left in cells and r.right in cells)
        return all(r.holds(int(cells[r.left]), int(cells[r.right])) for r in kept)

    def lines(self) -> Iterator[list[Cell]]:
        return (list(cells) for _, cells in groupby(self.cells, lambda cell: cell[0]))

    def text(self) -> bytes:
        def words(line: list[Cell]) -> Iterator[bytes]:
            for _, word in groupby(line, lambda cell: cell[1]):
                yield b"".join(map(self.cells.__getitem__, word))

        return b"".join(b" ".join(words(line)) + b"\n" for line in self.lines())

    def changed(self, texts: Mapping[Cell, bytes]) -> "Outline":
        return Outline(self.cells | dict(texts), self.series, self.relations)

    def without(self, series: Series, dropped: range) -> "Outline":
        """A copy without these items of the series, and with the series' count lowered to match."""
        gone = {cell for index in dropped for cell in series.items[index]}
        cells = {cell: text for cell, text in self.cells.items() if cell not in gone}
        if series.count in cells:
            cells[series.count] = b"%d" % (int(cells[series.count]) - len(dropped))
        remaining = []
        for other in self.series:
            items = ([cell for cell in item if cell in cells] for item in other.items)
            if other.count is None or other.count in cells:
                remaining.append(Series(other.count, [item for item in items if item]))
        return Outline(cells, remaining, self.relations)
