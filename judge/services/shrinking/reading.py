"""Reading an input's outline from its text."""

import operator
import re
from collections.abc import Iterable
from itertools import combinations

from judge.services.shrinking import layout
from judge.services.shrinking.layout import Kind, Layout, Line, Section
from judge.services.shrinking.outline import Cell, Item, Outline, Relation, Series

_NUMBER = re.compile(rb"-?(0|[1-9][0-9]{0,18})(\.[0-9]+)?")
MAX_CELLS = 500_000
"""The limit on the cells of an input that is shrunk as text. Each takes about half a kilobyte."""


def is_manageable(data: bytes) -> bool:
    """Whether the input is small enough to be shrunk as text."""

    def cells(line: bytes) -> int:
        """The number of cells on a line. A line of one word may have one for each character."""
        is_by_character = b" " not in line and not (len(line) < 19 and line.isdigit())
        return len(line) if is_by_character else line.count(b" ") + 1

    return len(data) <= 16 * MAX_CELLS and sum(map(cells, data.splitlines())) <= MAX_CELLS


def outline_of(data: bytes, known: Layout | None = None) -> Outline:
    """The input's outline. Its series and relations are guessed, as is its layout if not known."""
    return _OutlineBuilder(layout.lines_of(data)).outline(known)


class _OutlineBuilder:
    """Collects the series and relations of an input, one section of its layout at a time."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._character_rows: set[int] = set()
        self._series: dict[Cell, list[list[Item]]] = {}
        self._uncounted: list[Series] = []
        self._relations: list[Relation] = []

    def outline(self, known: Layout | None) -> Outline:
        lines = self._lines
        has_sentinel = not known and layout.ends_with_sentinel(lines)
        cases = None if has_sentinel else known.cases(lines) if known else layout.find_cases(lines)
        for section in (section for case in cases or () for section in case):
            self._add(section)
        if cases is None:
            free = range(len(lines) - has_sentinel)
            self._uncounted.append(Series(None, [self._cells_of([row]) for row in free]))
            # Counts are never lowered, so the sentinel's numbers are made counts of empty series.
            self._uncounted += [
                Series(cell, []) for cell in self._cells_of(range(len(free), len(lines)))
            ]
        outer = []
        if cases and len(cases) > 1:
            rows = (range(case[0].lines.start, case[-1].lines.stop) for case in cases)
            outer.append(Series((0, 0, 0), list(map(self._cells_of, rows))))
        counted = [Series(count, _joined(parts)) for count, parts in self._series.items()]
        cells = {cell: self._text(cell) for cell in self._cells_of(range(len(lines)))}
        return Outline(cells, [*outer, *counted, *self._uncounted], self._relations)

    def _add(self, section: Section) -> None:
        step, rows = section.step, section.lines
        lines = [self._lines[row] for row in rows]
        if step.kind is Kind.PLAIN:
            self._add_plain(rows[0])
        elif step.kind is Kind.ROW:
            count = section.counts[step.count]
            self._add_columns(count, rows, layout.number_at(self._lines, count) - step.fewer)
        elif lines:
            height, counts = section.counts[step.count], self._counts_before(section)
            for count in (*(other for other in counts if other != height), height):
                width = layout.number_at(self._lines, count)
                is_likely = width > 2 or len(lines[0]) == 1 or len(counts) == 2
                if width > 1 and is_likely and all(layout.width_fits(row, width) for row in lines):
                    self._add_columns(count, rows, width)
                    break
            else:
                if len(set(map(len, lines))) > 1 and all(map(layout.counts_itself, lines)):
                    for row in rows:
                        self._add_counted_line(row)
            self._add_series(height, [self._cells_of([row]) for row in rows])
            self._add_relations(section)

    def _add_relations(self, section: Section) -> None:
        """Records as a constraint each ordering that is true on every line of a narrow table."""
        lines = [self._lines[row] for row in section.lines]
        if (
            len(lines) < 3
            or len(lines[0]) > 4
            or not self._character_rows.isdisjoint(section.lines)
        ):
            return
        words = enumerate(zip(*lines, strict=False))
        columns = {n: list(map(int, ws)) for n, ws in words if all(map(layout.is_count, ws))}
        counts = self._counts_before(section)
        for column, values in columns.items():
            bounds = (c for c in counts if max(values) <= layout.number_at(self._lines, c))
            if bound := next(bounds, None):
                is_from_0 = not min(values) and max(values) < layout.number_at(self._lines, bound)
                holds = operator.lt if is_from_0 else operator.le
                self._relations += [
                    Relation((row, column, 0), holds, (*bound, 0)) for row in section.lines
                ]
        for left, right in combinations(columns, 2):
            for holds in (operator.le, operator.ne):
                if all(map(holds, columns[left], columns[right])):
                    self._relations += [
                        Relation((row, left, 0), holds, (row, right, 0)) for row in section.lines
                    ]

    def _counts_before(self, section: Section) -> list[layout.Place]:
        return [place for place in section.counts if layout.is_count_at(self._lines, place)]

    def _add_plain(self, row: int) -> None:
        line = self._lines[row]
        if len(line) > 3 and layout.counts_itself(line):
            self._add_counted_line(row)
        elif len(line) > layout.MAX_HEADER_WORDS or (
            len(line) == 1 and not _NUMBER.fullmatch(line[0])
        ):
            self._character_rows |= {row} if len(line) == 1 else set()
            self._uncounted.append(Series(None, [[cell] for cell in self._cells_of([row])]))

    def _add_counted_line(self, row: int) -> None:
        self._add_series((row, 0), [[cell] for cell in self._cells_of([row])[1:]])

    def _add_columns(self, count: layout.Place, rows: range, width: int) -> None:
        self._character_rows |= {row for row in rows if len(self._lines[row]) != width}
        columns = zip(*(self._cells_of([row])[:width] for row in rows), strict=True)
        self._add_series(count, list(map(list, columns)))

    def _add_series(self, count: layout.Place, items: list[Item]) -> None:
        self._series.setdefault((*count, 0), []).append(items)

    def _cells_of(self, rows: Iterable[int]) -> list[Cell]:
        """All the cells on these lines. An empty line has one empty cell."""
        cells = []
        for row in rows:
            line = self._lines[row]
            if row in self._character_rows:
                cells += [(row, 0, index + 1) for index in range(len(line[0]))]
            else:
                cells += [(row, index, 0) for index in range(len(line) or 1)]
        return cells

    def _text(self, cell: Cell) -> bytes:
        row, index, character = cell
        word = self._lines[row][index] if self._lines[row] else b""
        return word[character - 1 : character] if character else word


def _joined(parts: list[list[Item]]) -> list[Item]:
    """Merges series that share a count, so that they lose their items together.

    They are aligned at their ends, so a longer series keeps its first items.
    """
    from_the_end = zip(*map(reversed, parts), strict=False)
    return [[cell for item in items for cell in item] for items in from_the_end][::-1]
