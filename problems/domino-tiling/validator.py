import os
import sys

from judge import kit

MOST_CELLS = 2_000_000


def validate(test: kit.Reader) -> None:
    cases = test.int(1, MOST_CELLS, "T")
    test.end_line()
    cells = 0
    for case in range(1, cases + 1):
        rows, columns = test.int(1, 100, "n"), test.int(1, 100, "m")
        test.end_line()
        cells += rows * columns
        if case == 1 and cells * cases <= MOST_CELLS and only_repeats_follow(cases, rows, columns):
            sys.exit(0)
    if cells > MOST_CELLS:
        kit.reject(f"the boards have {cells} cells in all, which is more than {MOST_CELLS}")


def only_repeats_follow(cases: int, rows: int, columns: int) -> bool:
    """The tests of a million cases are like that, and reading them case by case takes seconds."""
    text = b"%d\n" % cases + b"%d %d\n" % (rows, columns) * cases
    return sys.stdin.seekable() and os.pread(sys.stdin.fileno(), len(text) + 1, 0) == text


kit.validate(validate)
