"""Right tilings, but the last domino gets the first one's label."""

from __future__ import annotations

from rings import answer_all, tiling


def relabelled(rows: int, columns: int) -> list[list[int]] | None:
    board = tiling(rows, columns)
    last = rows * columns // 2
    return board and [[1 if label == last else label for label in row] for row in board]


answer_all(relabelled)
