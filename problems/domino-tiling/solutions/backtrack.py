"""Tries every tiling, and looks for crosses only in a finished one. Right, but far too slow."""

from __future__ import annotations

import sys

from rings import answer_all


def search(rows: int, columns: int) -> list[list[int]] | None:
    board = [[0] * columns for _ in range(rows)]

    def has_cross() -> bool:
        return any(
            len({*upper[column : column + 2], *lower[column : column + 2]}) == 4
            for upper, lower in zip(board, board[1:])
            for column in range(columns - 1)
        )

    def fill(cell: int) -> bool:
        if cell == rows * columns:
            return not has_cross()
        row, column = divmod(cell, columns)
        if board[row][column]:
            return fill(cell + 1)
        for other_row, other_column in ((row, column + 1), (row + 1, column)):
            if other_row < rows and other_column < columns and not board[other_row][other_column]:
                board[row][column] = board[other_row][other_column] = cell + 1
                if fill(cell + 1):
                    return True
                board[row][column] = board[other_row][other_column] = 0
        return False

    return board if rows * columns % 2 == 0 and fill(0) else None


sys.setrecursionlimit(20_000)
answer_all(search)
