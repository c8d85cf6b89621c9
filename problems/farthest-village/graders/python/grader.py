import sys

import solution

n, *roads = map(int, sys.stdin.buffer.read().split())
print(*solution.farthest(n, roads[0::3], roads[1::3], roads[2::3]))
