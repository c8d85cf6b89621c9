"""A row of blocks, each of concentric rings of dominoes. See the editorial."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import lru_cache
from itertools import count


def tiling(rows: int, columns: int) -> list[list[int]] | None:
    if rows > columns:
        turned = tiling(columns, rows)
        return turned and [list(row) for row in zip(*turned)]
    if rows * columns % 2:
        return None
    if rows <= 2:
        return [[1 + column * rows // 2 for column in range(columns)] for _ in range(rows)]
    widths = block_widths(rows, columns)
    return widths and lay(rows, columns, widths)


def block_widths(rows: int, columns: int) -> list[int] | None:
    """From left to right. A width of 1 is a column of standing dominoes."""
    blocks = (columns + 1) // (rows - 1)
    if columns > blocks * (rows + 1) + 1:
        return None
    if rows % 2:
        wide = (columns - blocks * (rows - 1)) // 2
        return [rows + 1] * wide + [rows - 1] * (blocks - wide)
    spare = columns + 1 - blocks * (rows - 1)
    wide = min(blocks, spare // 2)
    ends = spare - 2 * wide
    widths = [1]
    for block in range(blocks):
        widths += [rows if block < wide else rows - 2, 1]
    return widths[ends < 2 : len(widths) - (ends < 1)]


def lay(rows: int, columns: int, widths: list[int]) -> list[list[int]]:
    board = [[0] * columns for _ in range(rows)]
    labels = count(1)

    def across(row: list[int], start: int, end: int) -> None:
        for column in range(start, end, 2):
            row[column] = row[column + 1] = next(labels)

    def down(column: int, start: int, end: int) -> None:
        for row in range(start, end, 2):
            board[row][column] = board[row + 1][column] = next(labels)

    odd = rows % 2
    start = 0
    for width in widths:
        top, bottom, left, right = 0, rows - 1, start, start + width - 1
        if width == 1:
            down(left, 0, rows)
        while left < right:
            across(board[top], left, right)
            if top < bottom:
                down(left, top + 1, bottom)
                down(right, top + 1, bottom)
                across(board[bottom], left + odd, right - odd)
            top, bottom, left, right = top + 1, bottom - 1, left + 1, right - 1
        if odd:
            board.reverse()  # the next block is upside down to this one
        start += width
    return board


def answer_all(solve: Callable[[int, int], list[list[int]] | None]) -> None:
    @lru_cache(maxsize=None)
    def answer(size: str) -> str:
        board = solve(*map(int, size.split()))
        lines = [" ".join(map(str, row)) for row in board] if board else ["Impossible!"]
        return "\n".join(lines) + "\n"

    sys.stdin.readline()
    while sizes := sys.stdin.readlines(1000):
        sys.stdout.write("".join(map(answer, sizes)))


if __name__ == "__main__":
    answer_all(tiling)
