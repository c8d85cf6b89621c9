"""An input as cells of text, with the series among them, which can be cut and stay counted."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby

from msgspec import Struct

Cell = tuple[int, int, int]
"""Where a word first stood: its line, its place there, and 0. A word that is a series itself has
a cell for each character, from 1."""
Item = list[Cell]


class Relation(Struct, frozen=True):
    """Between two numbers, as it seems to be meant: an index and a length, or a range's ends."""

    left: Cell
    holds: Callable[[int, int], bool]
    right: Cell


class Series(Struct, frozen=True):
    count: Cell | None
    """The number that announces it."""
    items: list[Item]


class Outline(Struct, frozen=True):
    cells: dict[Cell, bytes]
    """In order."""
    series: list[Series]
    """Outer ones first."""
    relations: list[Relation]

    @property
    def counts(self) -> set[Cell]:
        return {series.count for series in self.series if series.count}

    @property
    def keeps_its_order(self) -> bool:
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
        gone = {cell for index in dropped for cell in series.items[index]}
        cells = {cell: text for cell, text in self.cells.items() if cell not in gone}
        if series.count in cells:
            cells[series.count] = b"%d" % (int(cells[series.count]) - len(dropped))
        left = []
        for other in self.series:
            items = ([cell for cell in item if cell in cells] for item in other.items)
            if other.count is None or other.count in cells:
                left.append(Series(other.count, [item for item in items if item]))
        return Outline(cells, left, self.relations)
