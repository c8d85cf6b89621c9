"""The mirror image of the reference's tiling, with other labels. The checker must accept it."""

from __future__ import annotations

from rings import answer_all, tiling


def mirrored(rows: int, columns: int) -> list[list[int]] | None:
    board = tiling(rows, columns)
    return board and [[2 * label - 1 for label in reversed(row)] for row in board]


answer_all(mirrored)
