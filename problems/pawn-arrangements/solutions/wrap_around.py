"""Forgets the edges of the board, so that attacks wrap round them."""

from __future__ import annotations

from functools import lru_cache

rows, columns, whites, blacks = map(int, input().split())


@lru_cache(maxsize=None)
def endings(above: str, row: str, white: int, black: int, empty: int) -> list[str]:
    if min(white, black, empty) < 0:
        return []
    if white + black + empty == 0:
        return [""]
    if len(row) == columns:
        return ["/" + rest for rest in endings(row, "", white, black, empty)]
    attacked = "B" in (above[len(row) - 1], above[(len(row) + 1) % columns])
    return [
        pawn + rest
        for pawn in ("B." if attacked else "WB.")
        for rest in endings(
            above, row + pawn, white - (pawn == "W"), black - (pawn == "B"), empty - (pawn == ".")
        )
    ]


print("\n".join(endings("." * columns, "", whites, blacks, rows * columns - whites - blacks)))
