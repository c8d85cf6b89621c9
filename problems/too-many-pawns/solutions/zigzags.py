"""Counts each shade's zigzags by the white pawns above them, and multiplies the polynomials."""

from __future__ import annotations

from collections import Counter
from math import comb


def zigzags(rows: int, columns: int, parity: int) -> Counter[int]:
    """By their number of white pawns."""
    ends = Counter((row, row // 2) for row in range(parity, rows + 2, 2))
    for _ in range(columns - 1):
        longer: Counter[tuple[int, int]] = Counter()
        for (row, white), count in ends.items():
            for following in (row - 1, row + 1):
                if 0 <= following <= rows + 1:
                    longer[following, white + following // 2] += count
        ends = longer
    totals: Counter[int] = Counter()
    for (_, white), count in ends.items():
        totals[white] += count
    return totals


def main() -> None:
    rows, columns, white = map(int, input().split())
    if columns == 1:
        print(comb(rows, white))
        return
    light, dark = zigzags(rows, columns, 0), zigzags(rows, columns, 1)
    print(sum(count * dark[white - on_light] for on_light, count in light.items()))


main()
