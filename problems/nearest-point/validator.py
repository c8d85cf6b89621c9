from judge import kit


def validate(test: kit.Reader) -> None:
    cases = test.int(1, 200, "T")
    test.end_line()
    for _ in range(cases):
        test.ints(6, -10_000, 10_000, "coordinate {}")
        test.end_line()


kit.validate(validate)
