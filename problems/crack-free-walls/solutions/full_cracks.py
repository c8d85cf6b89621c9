"""Forbids only the cracks that run through the whole wall, which is a different problem."""

width, height = map(int, input().split())
rows = [1, 0, 1]
while len(rows) <= width:
    rows.append(rows[-2] + rows[-3])
walls = [count**height for count in rows]

# Any wall is a solid one up to its first full crack, and then any wall.
solid = [0] * (width + 1)
for w in range(1, width + 1):
    solid[w] = walls[w] - sum(solid[crack] * walls[w - crack] for crack in range(1, w))
print(solid[width] % 10**18)
