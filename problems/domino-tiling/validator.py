from judge import kit

MOST_CELLS = 2_000_000


def validate(test: kit.Reader) -> None:
    cases = test.int(1, MOST_CELLS, "T")
    test.end_line()
    cells = 0
    for _ in range(cases):
        cells += test.int(1, 100, "n") * test.int(1, 100, "m")
        test.end_line()
    if cells > MOST_CELLS:
        kit.reject(f"the boards have {cells} cells in all, which is more than {MOST_CELLS}")


kit.validate(validate)
