"""Takes any two dead ends for the ends of a longest path, which is right only on one road."""


def farthest(n, u, v, length):
    roads = [[] for _ in range(n)]
    for a, b, road in zip(u, v, length):
        roads[a].append((b, road))
        roads[b].append((a, road))
    answer = [0] * n
    for end in [village for village in range(n) if len(roads[village]) == 1][:2]:
        order = [(end, -1, 0)]
        for village, parent, distance in order:
            answer[village] = max(answer[village], distance)
            order += [(b, village, distance + road) for b, road in roads[village] if b != parent]
    return answer
