"""Walks every zigzag, given as a string of bits. Right, but too slow for 30 columns."""

from collections import Counter
from math import comb

rows, columns, k = map(int, input().split())
shades = [Counter(), Counter()]
for start in range(rows + 2):
    for steps in range(1 << (columns - 1)):
        row, white = start, start // 2
        for column in range(columns - 1):
            row += 1 if steps >> column & 1 else -1
            if not 0 <= row <= rows + 1:
                break
            white += row // 2
        else:
            shades[start % 2][white] += 1

boards = sum(count * shades[1][k - white] for white, count in shades[0].items())
print(comb(rows, k) if columns == 1 else boards)
