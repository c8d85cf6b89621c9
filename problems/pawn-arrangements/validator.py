from functools import lru_cache

from judge import kit

MOST_BOARDS = 50_000


def count_boards(rows: int, columns: int, white: int, black: int) -> int:
    @lru_cache(maxsize=None)
    def count(square: int, white: int, black: int, recent: int) -> int:
        """Bit i of `recent` is set if the square i + 1 places back has a black pawn."""
        if min(white, black) < 0 or white + black > rows * columns - square:
            return 0
        if square == rows * columns:
            return 1
        column = square % columns
        attacked = (column > 0 and recent >> columns & 1) or (
            column < columns - 1 and recent >> (columns - 2) & 1
        )
        shifted = recent << 1 & (2 << columns) - 1
        return (
            count(square + 1, white, black, shifted)
            + count(square + 1, white, black - 1, shifted | 1)
            + (0 if attacked else count(square + 1, white - 1, black, shifted))
        )

    return count(0, white, black, 0)


def validate(test: kit.Reader) -> None:
    rows, columns = test.int(1, 16, "r"), test.int(1, 16, "c")
    area = rows * columns
    white = test.int(0, area, "w")
    black = test.int(0, area - white, "b")
    test.end_line()
    if area > 16 and (white + black < area or max(rows, columns) > 8):
        kit.reject("a board of more than 16 squares must be full, and at most 8 by 8")
    if (boards := count_boards(rows, columns, white, black)) > MOST_BOARDS:
        kit.reject(f"there are {boards} boards, which is more than {MOST_BOARDS}")


kit.validate(validate)
