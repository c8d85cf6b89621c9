"""Tests every pair of rows, as sets. Right, but too slow at width 36."""

from __future__ import annotations

MODULUS = 10**18


def rows_from(length: int, width: int) -> list[frozenset[int]]:
    rows = []
    for end in (length + 2, length + 3):
        if end == width:
            rows.append(frozenset())
        elif end < width:
            rows += [rest | {end} for rest in rows_from(end, width)]
    return rows


def main() -> None:
    width, height = map(int, input().split())
    rows = rows_from(0, width)
    neighbours = [[i for i, other in enumerate(rows) if row.isdisjoint(other)] for row in rows]
    walls = [1] * len(rows)
    for _ in range(height - 1):
        walls = [sum(walls[i] for i in below) % MODULUS for below in neighbours]
    print(sum(walls) % MODULUS)


main()
