"""Rows as bit masks of their joints. Each row's neighbours are found by search."""

from __future__ import annotations

from functools import lru_cache

MODULUS = 10**18


@lru_cache(maxsize=None)
def rows_avoiding(forbidden: int, width: int) -> list[int]:
    rows = []
    for brick in (2, 3):
        if brick == width:
            rows.append(0)
        elif brick < width and not forbidden >> brick & 1:
            rests = rows_avoiding(forbidden >> brick, width - brick)
            rows += [(rest | 1) << brick for rest in rests]
    return rows


def main() -> None:
    width, height = map(int, input().split())
    rows = rows_avoiding(0, width)
    index = {row: i for i, row in enumerate(rows)}
    neighbours = [[index[other] for other in rows_avoiding(row, width)] for row in rows]
    lower = walls = [1] * len(rows)
    for _ in range(height // 2):
        lower, count_on = walls, walls.__getitem__
        walls = [sum(map(count_on, below)) % MODULUS for below in neighbours]
    # Two halves that share their middle row make the whole wall.
    halves = zip(walls, walls if height % 2 else lower)
    print(sum(down * up for down, up in halves) % MODULUS)


main()
