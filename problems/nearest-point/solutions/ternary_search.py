from projection import answer_all


def distance(p: complex, a: complex, b: complex) -> float:
    for _ in range(80):
        left, right = (2 * a + b) / 3, (a + 2 * b) / 3
        a, b = (a, right) if abs(left - p) < abs(right - p) else (left, b)
    return abs(a - p)


answer_all(distance, digits=7)
