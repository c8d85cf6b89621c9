from collections import Counter

from judge import kit


def validate(test: kit.Reader) -> None:
    n = test.int(2, kit.option("--max-n", kit.constant("max_n")), "n")
    test.end_line()
    longest, roads = kit.constant("max_length"), []
    for _ in range(n - 1):
        roads.append(test.ints(2, 0, n - 1, "a village"))
        test.int(1, longest, "a length")
        test.end_line()
    test.check_tree(n, roads, first=0)
    if kit.option("--path", False):
        village, count = Counter(end for road in roads for end in road).most_common(1)[0]
        if count > 2:
            test.reject(f"village {village} has {count} roads")


kit.validate(validate)
