"""The farthest village is below this one, or else is reached through its parent."""


def farthest(n, u, v, length):
    roads = [[] for _ in range(n)]
    for a, b, road in zip(u, v, length):
        roads[a].append((b, road))
        roads[b].append((a, road))
    order = [(0, -1, 0)]
    for village, parent, _ in order:
        order += [(child, village, road) for child, road in roads[village] if child != parent]

    down, second, up = [0] * n, [0] * n, [0] * n
    for village, parent, road in reversed(order[1:]):
        depth = down[village] + road
        second[parent] = max(second[parent], min(down[parent], depth))
        down[parent] = max(down[parent], depth)
    for village, parent, road in order[1:]:
        aside = second[parent] if down[village] + road == down[parent] else down[parent]
        up[village] = road + max(up[parent], aside)
    return list(map(max, up, down))
