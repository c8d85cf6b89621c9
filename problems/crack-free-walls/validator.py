from judge import kit


def validate(test: kit.Reader) -> None:
    test.int(1, kit.option("--max-width", 36), "w")
    test.int(1, kit.option("--max-height", 50), "h")
    test.end_line()


kit.validate(validate)
