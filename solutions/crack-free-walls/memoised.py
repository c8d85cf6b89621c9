"""An attempt that counts, row by row, the walls that can be built on each row."""

from functools import lru_cache

width, height = map(int, input().split())


def rows_on(below, length=0):
    for end in (length + 2, length + 3):
        if end == width:
            yield frozenset()
        elif end < width and end not in below:
            yield from (rest | {end} for rest in rows_on(below, end))


@lru_cache(maxsize=None)
def neighbours(below):
    return list(rows_on(below))


@lru_cache(maxsize=None)
def walls(below, rows):
    return sum(walls(row, rows - 1) for row in neighbours(below)) if rows else 1


print(walls(frozenset(), height) % 10**18)
