from judge import kit


def validate(test: kit.Reader) -> None:
    longest = kit.option("--max-side", 30)
    rows, columns = test.int(1, longest, "r"), test.int(1, longest, "c")
    test.int(0, rows * columns, "k")
    test.end_line()
    if rows * columns > kit.option("--max-area", 900):
        kit.reject(f"a board of {rows * columns} squares is too large for this group")


kit.validate(validate)
