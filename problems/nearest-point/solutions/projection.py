def distance(p: complex, a: complex, b: complex) -> float:
    along = 0 if a == b else ((p - a) / (b - a)).real
    return abs(a + min(max(along, 0), 1) * (b - a) - p)


def answer_all(solve, digits: int = 9) -> None:
    for _ in range(int(input())):
        numbers = list(map(int, input().split()))
        print(f"{solve(*map(complex, numbers[::2], numbers[1::2])):.{digits}f}")


if __name__ == "__main__":
    answer_all(distance)
