"""An answer has the shortest length possible."""

from itertools import combinations

from judge import kit


def check(test: kit.Reader, output: kit.Reader, answer: kit.Reader) -> None:
    marks = output.ints(test.int(), 0, 1000, "mark {}")
    if marks[0] != 0 or marks != sorted(set(marks)):
        kit.reject("the marks must start at 0, and rise")
    pairs = {}
    for left, right in combinations(marks, 2):
        if right - left in pairs:
            kit.reject(f"{pairs[right - left]} are as far apart as {left} and {right}")
        pairs[right - left] = f"{left} and {right}"
    shortest = answer.int()
    if marks[-1] < shortest:
        kit.fail(f"the ruler is shorter than the jury's {shortest}")
    kit.partial(shortest / marks[-1], f"the length is {marks[-1]}, and {shortest} is possible")


kit.check(check)
