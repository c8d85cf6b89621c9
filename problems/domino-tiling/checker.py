"""Accepts any tiling in which no four dominoes meet. Rows and columns are counted from 1."""

from __future__ import annotations

from judge import kit

IMPOSSIBLE = "Impossible!"
CELL_NAMES = [f"the label at row {row}, column {{}}" for row in range(1, 101)]
FIRST_CELL_NAMES = [name.format(1) for name in CELL_NAMES]


def check(test: kit.Reader, output: kit.Reader, answer: kit.Reader) -> None:
    last_board = None
    for case in range(1, test.int() + 1):
        rows, columns = test.int(), test.int()
        output.context = f"case {case} ({rows}x{columns})"
        jury_has_tiling = answer.line() != IMPOSSIBLE
        for _ in range(rows - 1 if jury_has_tiling else 0):
            answer.line()

        if output.peek() == IMPOSSIBLE:
            output.token()
            if jury_has_tiling:
                output.reject(f"a tiling exists, but the output says {IMPOSSIBLE}")
            continue
        if columns == 1:  # a million of these must be quick
            board = [[output.int(1, rows, name)] for name in FIRST_CELL_NAMES[:rows]]
        else:
            board = [output.ints(columns, 1, rows * columns, name) for name in CELL_NAMES[:rows]]
        if board != last_board and (fault := bad_label(board) or cross(board)):
            output.reject(fault)
        last_board = board
        if not jury_has_tiling:
            kit.fail(f"{output.context}: the tiling is valid, but the answer says {IMPOSSIBLE}")
    output.context = f"after {output.context}"


def bad_label(board: list[list[int]]) -> str | None:
    unpaired: dict[int, tuple[int, int]] = {}
    paired = set()
    for row, labels in enumerate(board, 1):
        for column, label in enumerate(labels, 1):
            if label in unpaired:
                first_row, first_column = unpaired.pop(label)
                paired.add(label)
                if row - first_row + abs(column - first_column) != 1:
                    cells = f"{cell(first_row, first_column)} and {cell(row, column)}"
                    return f"the cells of label {label} do not share an edge: {cells}"
            elif label in paired:
                return f"label {label} is on more than two cells: the third is {cell(row, column)}"
            else:
                unpaired[label] = row, column
    for label, place in unpaired.items():
        return f"label {label} is on only one cell: {cell(*place)}"
    return None


def cross(board: list[list[int]]) -> str | None:
    for row, (upper, lower) in enumerate(zip(board, board[1:]), 1):
        for column, (a, b, c, d) in enumerate(zip(upper, upper[1:], lower, lower[1:]), 1):
            if a != b and c != d and a != c and b != d:
                return (
                    f"four dominoes meet at the point between rows {row} and {row + 1}, "
                    f"columns {column} and {column + 1} (labels {a}, {b}, {c} and {d})"
                )
    return None


def cell(row: int, column: int) -> str:
    return f"row {row}, column {column}"


kit.check(check)
