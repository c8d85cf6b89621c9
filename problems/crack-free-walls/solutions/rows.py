"""Rows as bit masks of their joints. Each row's neighbours are found by search."""

from __future__ import annotations

MODULUS = 10**18


def rows_avoiding(forbidden: int, width: int) -> list[int]:
    rows = []
    unfinished = [(0, 0)]
    while unfinished:
        length, joints = unfinished.pop()
        for end in (length + 2, length + 3):
            if end == width:
                rows.append(joints)
            elif end < width and not forbidden >> end & 1:
                unfinished.append((end, joints | 1 << end))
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
