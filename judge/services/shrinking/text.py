"""Smaller versions of an input's text, with its counts kept right."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from judge.services.shrinking.fields import INTEGER
from judge.services.shrinking.moves import Pass, nearer, runs
from judge.services.shrinking.outline import Cell, Outline, Series
from judge.services.shrinking.properties import Properties
from judge.services.shrinking.reading import outline_of
from judge.services.shrinking.removing import remove_counted

CandidatesByPosition = Iterator[Iterator[Outline]]


def passes(
    original: Outline, *, validated: bool, properties: Properties | None = None
) -> list[Pass[Outline, Outline]]:
    """The passes that shrink an input as text.

    With no validator to reject bad candidates, they keep to what is likely to be valid: only items
    of a recognised series are dropped, and numbers stay positive if all of them were. If the
    generator's `properties` are known, the first pass makes the moves that keep them.
    """
    is_positive = all(value > 0 for value in numbers_in(original).values())
    floor = int(not validated and is_positive and not (properties and properties.has_zeros))
    removing = [partial(remove_counted, properties)] if properties else []
    lowering = [partial(lower, floor) for lower in (_flatten_runs, _lower_equals, _lower_each)]
    return [*removing, _drop_items, *lowering, *([_drop_anything] if validated else [])]


def is_plausible(outline: Outline, properties: Properties | None) -> bool:
    """Whether a candidate has the generator's properties, or else the original's relations."""
    return properties.hold_in(outline.text()) if properties else outline.satisfies_relations


def numbers_in(outline: Outline) -> dict[Cell, int]:
    """The integers in the input, by cell, apart from the counts."""
    counts = outline.counts
    return {
        cell: int(text)
        for cell, text in outline.cells.items()
        if not cell[2] and cell not in counts and INTEGER.fullmatch(text)
    }


def _drop_items(outline: Outline) -> CandidatesByPosition:
    def dropped(index: int, run: range) -> Iterator[Outline]:
        series = outline.series[index]
        shorter = outline.without(series, run)
        if renumbered := _renumbered(outline, series, shorter):
            yield renumbered
        if shifted := _shifted(shorter, series, run):
            yield shifted
        yield shorter

    for index, series in enumerate(outline.series):
        yield from (dropped(index, run) for run in runs(len(series.items)))


def _shifted(after: Outline, series: Series, dropped: range) -> Outline | None:
    """The outline with each index into the series adjusted for the items that were dropped."""
    changes = {}
    for relation in after.relations:
        if relation.right == series.count and relation.left in after.cells:
            first = int(relation.holds(1, 1))
            index = int(after.cells[relation.left]) - first
            index -= len(range(dropped.start, min(dropped.stop, index)))
            changes[relation.left] = b"%d" % (
                first + min(index, len(series.items) - len(dropped) - 1)
            )
    return after.changed(changes) if changes else None


def _renumbered(before: Outline, series: Series, after: Outline) -> Outline | None:
    """The outline with the gaps closed in a permutation's numbers, or in a tree's vertices."""
    words = {cell: before.cells[cell] for item in series.items for cell in item if not cell[2]}
    if series.count is None or not all(map(INTEGER.fullmatch, words.values())):
        return None
    values, count = set(map(int, words.values())), int(before.cells[series.count])
    if len(values) != count or min(values) not in (0, 1) or max(values) - min(values) >= count:
        return None
    left = {cell: int(word) for cell, word in words.items() if cell in after.cells}
    ranks = {value: rank for rank, value in enumerate(sorted(set(left.values())), min(values))}
    return after.changed({cell: b"%d" % ranks[value] for cell, value in left.items()})


def _flatten_runs(floor: int, outline: Outline) -> CandidatesByPosition:
    numbers = list(numbers_in(outline).items())

    def flattened(run: range) -> Iterator[Outline]:
        changes = {
            cell: b"%d" % floor for cell, value in numbers[run.start : run.stop] if value != floor
        }
        if changes:
            yield outline.changed(changes)

    return (flattened(run) for run in runs(len(numbers)) if len(run) > 1)


def _lower_equals(floor: int, outline: Outline) -> CandidatesByPosition:
    numbers = numbers_in(outline)

    def lowered(old: int) -> Iterator[Outline]:
        cells = [cell for cell, value in numbers.items() if value == old]
        for new in nearer(old, floor):
            yield outline.changed(dict.fromkeys(cells, b"%d" % new))

    return (lowered(value) for value, times in Counter(numbers.values()).items() if times > 1)


def _lower_each(floor: int, outline: Outline) -> CandidatesByPosition:
    def lowered(cell: Cell, old: int) -> Iterator[Outline]:
        return (outline.changed({cell: b"%d" % new}) for new in nearer(old, floor))

    return (lowered(cell, value) for cell, value in numbers_in(outline).items())


def _drop_anything(outline: Outline) -> CandidatesByPosition:
    """Drops any lines or words, for an input whose layout was not understood.

    Each is tried with and without an earlier number lowered to match. The validator rejects the
    candidates that are malformed.
    """

    def dropped(items: list[list[Cell]], run: range) -> Iterator[Outline]:
        first = items[run.start][0]
        earlier = [
            cell
            for cell, text in outline.cells.items()
            if cell < first and not cell[2] and text.isdigit() and len(text) < 10
        ]
        near = dict.fromkeys((*earlier[:3], *earlier[-2:]))
        for count in (None, *(cell for cell in near if int(outline.cells[cell]) >= len(run))):
            yield outline_of(outline.without(Series(count, items), run).text())

    lines = list(outline.lines())
    for items in (lines, *([[cell] for cell in line] for line in lines)):
        yield from (dropped(items, run) for run in runs(len(items)))
