"""The published editorial's idea: lying dominoes in 2 by 2 blocks. Two blocks make a cross."""

import sys
from functools import lru_cache


@lru_cache(maxsize=None)
def answer(size: str) -> str:
    rows, columns = map(int, size.split())
    if rows * columns % 2:
        return "Impossible!\n"
    pairs = columns // 2
    lines = []
    for row in range(rows):
        labels = [row * pairs + column // 2 + 1 for column in range(2 * pairs)]
        if columns % 2:
            labels.append(rows * pairs + row // 2 + 1)
        lines.append(" ".join(map(str, labels)) + "\n")
    return "".join(lines)


for _ in range(int(sys.stdin.readline())):
    sys.stdout.write(answer(sys.stdin.readline()))
