"""The published editorial's idea: lying dominoes in 2 by 2 blocks. Two blocks make a cross."""

import sys
from functools import lru_cache

LYING = [f"{label} {label}" for label in range(1, 5001)]


@lru_cache(maxsize=None)
def answer(size: str) -> str:
    rows, columns = map(int, size.split())
    if rows * columns % 2:
        return "Impossible!\n"
    pairs = columns // 2
    lines = []
    for row in range(rows):
        dominoes = LYING[row * pairs : (row + 1) * pairs]
        if columns % 2:
            dominoes.append(str(rows * pairs + row // 2 + 1))
        lines.append(" ".join(dominoes) + "\n")
    return "".join(lines)


sys.stdin.readline()
sys.stdout.writelines(map(answer, sys.stdin))
