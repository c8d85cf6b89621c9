"""An input as cells of text, with the series among them, which can be cut and stay counted."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from msgspec import Struct

from judge.analysis.shrinking import layout
from judge.analysis.shrinking.layout import Kind, Line, Section

Cell = tuple[int, int, int]
"""Where a word first stood: its line, its place there, and 0. A word that is a series itself has
a cell for each character, from 1."""
Item = list[Cell]


class Series(Struct, frozen=True):
    count: Cell | None
    """The number that announces it."""
    items: list[Item]


class Outline(Struct, frozen=True):
    cells: dict[Cell, bytes]
    """In order."""
    series: list[Series]
    """Outer ones first."""

    @classmethod
    def of(cls, data: bytes) -> "Outline":
        return _Survey([line.split() for line in data.splitlines()]).outline()

    @property
    def counts(self) -> set[Cell]:
        return {series.count for series in self.series if series.count}

    def lines(self) -> Iterator[list[Cell]]:
        return (list(cells) for _, cells in groupby(self.cells, lambda cell: cell[0]))

    def text(self) -> bytes:
        def words(line: list[Cell]) -> Iterator[bytes]:
            for _, word in groupby(line, lambda cell: cell[1]):
                yield b"".join(map(self.cells.__getitem__, word))

        return b"".join(b" ".join(words(line)) + b"\n" for line in self.lines())

    def changed(self, texts: Mapping[Cell, bytes]) -> "Outline":
        return Outline(self.cells | dict(texts), self.series)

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
        return Outline(cells, left)


class _Survey:
    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._spelt: set[int] = set()
        self._series: dict[Cell, list[list[Item]]] = {}
        self._loose: list[Series] = []

    def outline(self) -> Outline:
        lines, cases = self._lines, layout.find_cases(self._lines)
        for section in (section for case in cases or () for section in case):
            self._add(section)
        if cases is None:
            self._loose.insert(0, Series(None, [self._whole([n]) for n in range(len(lines))]))
        outer = []
        if cases and len(cases) > 1:
            rows = (range(case[0].lines.start, case[-1].lines.stop) for case in cases)
            outer.append(Series((0, 0, 0), list(map(self._whole, rows))))
        counted = [Series(count, _joined(parts)) for count, parts in self._series.items()]
        cells = {cell: self._text(cell) for cell in self._whole(range(len(lines)))}
        return Outline(cells, [*outer, *counted, *self._loose])

    def _add(self, section: Section) -> None:
        step, rows = section.step, section.lines
        lines = [self._lines[row] for row in rows]
        if step.kind is Kind.PLAIN:
            self._add_plain(rows[0])
        elif step.kind is Kind.ROW:
            count = section.counts[step.count]
            self._add_columns(count, rows, layout.number_at(self._lines, count) - step.fewer)
        elif lines:
            height = section.counts[step.count]
            for count in (*(other for other in section.counts if other != height), height):
                width = layout.number_at(self._lines, count)
                is_likely = width > 2 or len(lines[0]) == 1 or len(section.counts) == 2
                if width > 1 and is_likely and all(layout.width_fits(row, width) for row in lines):
                    self._add_columns(count, rows, width)
                    break
            else:
                if len(set(map(len, lines))) > 1 and all(map(layout.counts_itself, lines)):
                    for row in rows:
                        self._add_counted_line(row)
            self._announce(height, [self._whole([row]) for row in rows])

    def _add_plain(self, row: int) -> None:
        line = self._lines[row]
        if len(line) > 3 and layout.counts_itself(line):
            self._add_counted_line(row)
        elif len(line) > layout.LONGEST_HEADER or (len(line) == 1 and line[0].isalpha()):
            self._spelt |= {row} if len(line) == 1 else set()
            self._loose.append(Series(None, [[cell] for cell in self._whole([row])]))

    def _add_counted_line(self, row: int) -> None:
        self._announce((row, 0), [[cell] for cell in self._whole([row])[1:]])

    def _add_columns(self, count: layout.Place, rows: range, width: int) -> None:
        self._spelt |= {row for row in rows if len(self._lines[row]) != width}
        columns = zip(*(self._whole([row])[:width] for row in rows), strict=True)
        self._announce(count, list(map(list, columns)))

    def _announce(self, count: layout.Place, items: list[Item]) -> None:
        self._series.setdefault((*count, 0), []).append(items)

    def _whole(self, rows: Iterable[int]) -> list[Cell]:
        """An empty line has one empty cell."""
        cells = []
        for row in rows:
            line = self._lines[row]
            if row in self._spelt:
                cells += [(row, 0, index + 1) for index in range(len(line[0]))]
            else:
                cells += [(row, index, 0) for index in range(len(line) or 1)]
        return cells

    def _text(self, cell: Cell) -> bytes:
        row, index, character = cell
        word = self._lines[row][index] if self._lines[row] else b""
        return word[character - 1 : character] if character else word


def _joined(parts: list[list[Item]]) -> list[Item]:
    """Series with one count lose their items together. One that is longer keeps its first."""
    from_the_end = zip(*map(reversed, parts), strict=False)
    return [[cell for item in items for cell in item] for items in from_the_end][::-1]
