from judge import kit


def validate(test: kit.Reader) -> None:
    test.choice(["send"])
    test.int(0, 10**10 - 1, "x")
    test.end_line()


kit.validate(validate)
