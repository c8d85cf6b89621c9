"""A first attempt: lay every domino the same way. Four of them soon meet at a point."""

for _ in range(int(input())):
    n, m = map(int, input().split())
    if n * m % 2:
        print("Impossible!")
        continue
    for i in range(n):
        print(*((i * m + j if m % 2 == 0 else j * n + i) // 2 + 1 for j in range(m)))
