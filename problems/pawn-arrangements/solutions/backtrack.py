"""Fills the squares in reading order, and remembers the states that led to no board."""

rows, columns, whites, blacks = map(int, input().split())
area = rows * columns
boards = []
dead_ends = set()


def is_attacked(board: str) -> bool:
    """Whether a black pawn attacks the next square."""
    row, column = divmod(len(board), columns)
    return row > 0 and (
        (column > 0 and board[-columns - 1] == "B")
        or (column < columns - 1 and board[-columns + 1] == "B")
    )


def fill(board: str, white: int, black: int, empty: int) -> None:
    if len(board) == area:
        boards.append("/".join(board[i : i + columns] for i in range(0, area, columns)))
        return
    state = (board[-columns - 1 :], white, black, empty)
    if state in dead_ends:
        return
    found = len(boards)
    if white and not is_attacked(board):
        fill(board + "W", white - 1, black, empty)
    if black:
        fill(board + "B", white, black - 1, empty)
    if empty:
        fill(board + ".", white, black, empty - 1)
    if len(boards) == found:
        dead_ends.add(state)


fill("", whites, blacks, area - whites - blacks)
print("\n".join(boards))
