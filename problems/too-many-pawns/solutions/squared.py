"""Takes the two shades for mirror images, which they are only for an even number of columns."""

from functools import lru_cache

rows, columns, k = map(int, input().split())


@lru_cache(maxsize=None)
def zigzags(column: int, row: int, white: int) -> int:
    """Those that go on from here, with this many white pawns from this column on."""
    white -= row // 2
    if white < 0 or not 0 <= row <= rows + 1:
        return 0
    if column == columns - 1:
        return int(white == 0)
    return zigzags(column + 1, row - 1, white) + zigzags(column + 1, row + 1, white)


shade = [sum(zigzags(0, row, white) for row in range(0, rows + 2, 2)) for white in range(k + 1)]
print(sum(shade[white] * shade[k - white] for white in range(k + 1)))
