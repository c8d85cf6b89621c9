from judge import kit


def validate(test: kit.Reader) -> None:
    test.int(1, test.int(1, 10**9, "n"), "x")
    test.end_line()


kit.validate(validate)
