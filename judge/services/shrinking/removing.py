"""Removing vertices or elements from an input, and renumbering whatever points at the rest."""

import operator
from collections.abc import Iterator

from judge.services.shrinking.fields import Block, CaseData, Field, Length, cases_of
from judge.services.shrinking.graphs import Components, EdgeList, ParentArray
from judge.services.shrinking.layout import Kind, lines_of
from judge.services.shrinking.moves import runs
from judge.services.shrinking.outline import Outline
from judge.services.shrinking.properties import Properties
from judge.services.shrinking.reading import outline_of


def remove_counted(properties: Properties, outline: Outline) -> Iterator[Iterator[Outline]]:
    """A shrinking pass that removes cases, and then the things that each count counts."""
    layout = properties.layout
    cases = cases_of(layout, lines_of(outline.text()))
    blocks = [case.blocks for case in cases]

    def outlines(*kept: list[Block]) -> Iterator[Outline]:
        """The outline of these cases, made only when it is asked for."""
        lines = [[b"%d" % len(kept)]] if layout.counts_cases else []
        lines += [line for case in kept for block in case for line in block]
        data = b"".join(b" ".join(line) + b"\n" for line in lines)
        yield outline_of(data, layout)

    def removed(number: int, count: Field, run: range) -> Iterator[Outline]:
        for contracts in (True, False) if properties.indexes else (False,):
            smaller = _Removal(properties, cases[number], count, run).result(contracts=contracts)
            yield from outlines(*blocks[:number], smaller, *blocks[number + 1 :])

    for run in runs(len(cases)):
        yield outlines(*blocks[: run.start], *blocks[run.stop :])
    # A table's columns are left to the pass that drops items.
    counts = [count for count in properties.counts if count not in properties.fields.widths]
    for number, case in enumerate(cases):
        words = sum(len(word) for block in case.blocks for line in block for word in line)
        for count in counts:
            # A count far above the case's size, such as a bound on coordinates, is only lowered.
            if case[count][0] <= 16 * words:
                yield from (removed(number, count, run) for run in runs(case[count][0]))


class _Removal:
    """One case without a run of the things that a count counts, here all called vertices.

    Call `result` once.
    """

    def __init__(self, properties: Properties, case: CaseData, count: Field, gone: range) -> None:
        self._properties = properties
        self._case = case
        self._count = count
        self._gone = gone
        self._graphs = [graph for graph in properties.graphs if graph.count == count]
        self._firsts = {f: i.first for f, i in properties.indexes.items() if i.count == count}
        self._blocks = [[list(line) for line in block] for block in case.blocks]
        self._dropped: dict[Length, set[int]] = {}
        """The items that go, from all the rows and tables of each length."""

    def result(self, *, contracts: bool) -> list[Block]:
        """The smaller case.

        If it `contracts`, each vertex is merged into a neighbour, which keeps a graph connected.
        Otherwise the edges and queries that name it go with it, which makes no new paths.
        """
        self._renumber(self._merged() if contracts else Components())
        lengths = self._properties.fields.lengths
        for graph in self._graphs:
            if contracts and isinstance(graph, EdgeList):
                self._tidy(graph)
        if not contracts:
            self._drop_mentions()
        for length in lengths.values():
            if length.count == self._count and length not in self._dropped:
                self._dropped[length] = {vertex - length.fewer for vertex in self._gone}
        self._drop_items()
        for field, first in self._properties.permutations.items():
            values = self._read(field)
            ranks = {value: rank for rank, value in enumerate(sorted(values), first)}
            self._write(field, [ranks[value] for value in values])
        for graph in self._graphs:
            if isinstance(graph, EdgeList):
                self._sort(graph)
        return self._blocks

    def _merged(self) -> Components:
        """Each vertex that goes, in one set with a neighbour that stays, if it can reach one."""
        merged = Components()
        for graph in self._graphs[:1]:
            for tail, head in graph.edges(self._case):
                if merged.find(head) in self._gone:
                    merged.merge(head, into=tail)
                elif merged.find(tail) in self._gone and not isinstance(graph, ParentArray):
                    merged.merge(tail, into=head)
        return merged

    def _renumber(self, merged: Components) -> None:
        gone, last = self._gone, self._case[self._count][0] - len(self._gone) - 1

        def renumbered(vertex: int) -> int:
            vertex = merged.find(vertex)
            return min(vertex - len(range(gone.start, min(gone.stop, vertex))), last)

        for field, first in self._firsts.items():
            self._write(field, [renumbered(value - first) + first for value in self._case[field]])

    def _tidy(self, graph: EdgeList) -> None:
        """Drops the loops and repeats that contracting has made, and turns edges as they were."""
        before, after = graph.edges(self._case), graph.edges(CaseData(self._blocks))
        if all(tail <= head for tail, head in before):
            after = [(min(edge), max(edge)) for edge in after]
        elif all(tail >= head for tail, head in before):
            after = [(max(edge), min(edge)) for edge in after]
        self._write(graph.tails, [tail + graph.first for tail, _ in after])
        self._write(graph.heads, [head + graph.first for _, head in after])
        identity = frozenset if len(set(map(frozenset, before))) == len(before) else tuple
        originals: dict[object, object] = {}
        needless = {
            item
            for item, (old, new) in enumerate(zip(before, after, strict=True))
            if (new[0] == new[1] and old[0] != old[1])
            or originals.setdefault(identity(new), old) != old
        }
        self._drop(graph.tails, needless)

    def _drop_mentions(self) -> None:
        edges = {end for g in self._graphs if isinstance(g, EdgeList) for end in (g.tails, g.heads)}
        for field, first in self._firsts.items():
            length = self._properties.fields.lengths.get(field.step)
            is_by_vertex = length and length.count == self._count and field not in edges
            if field in self._properties.fields.sequences and not is_by_vertex:
                values = enumerate(self._case[field])
                self._drop(field, {item for item, value in values if value - first in self._gone})

    def _drop(self, field: Field, positions: set[int]) -> None:
        """Marks the items that hold the field's numbers at these positions."""
        if length := self._properties.fields.lengths.get(field.step):
            if field.query_type:
                lines = enumerate(self._blocks[field.step])
                items = [item for item, line in lines if line[0] == field.query_type]
                positions = {items[position] for position in positions}
            self._dropped.setdefault(length, set()).update(positions)

    def _drop_items(self) -> None:
        for step, length in self._properties.fields.lengths.items():
            dropped, block = self._dropped.get(length, set()), self._blocks[step]
            size = self._case[length.count][0] - length.fewer
            kept = [item for item in range(size) if item not in dropped]
            if self._properties.layout.steps[step].kind is not Kind.ROW:
                self._blocks[step] = [block[item] for item in kept]
            elif len(block[0]) == size:
                block[0] = [block[0][item] for item in kept]
            else:
                block[0] = [bytes(block[0][0][item] for item in kept)]
            self._write(length.count, [len(kept) + length.fewer])
        self._write(self._count, [self._case[self._count][0] - len(self._gone)])

    def _sort(self, graph: EdgeList) -> None:
        """Puts a table of edges back in order, if it is sorted by either end."""
        for field in (graph.tails, graph.heads):
            is_sorted = self._properties.orders.get(field) in (operator.le, operator.lt)
            if is_sorted and field.column is not None and not field.query_type:
                block = self._blocks[field.step]
                block[:] = [line for _, line in sorted(zip(self._read(field), block, strict=True))]

    def _read(self, field: Field) -> list[int]:
        return CaseData(self._blocks)[field]

    def _write(self, field: Field, values: list[int]) -> None:
        for (line, index), value in zip(field.places(self._blocks), values, strict=True):
            line[index] = b"%d" % value
