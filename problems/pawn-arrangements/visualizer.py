"""Draws the boards that the output has wrongly or lacks, or else the first that it has.

Usage: visualizer.py INPUT OUTPUT ANSWER
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

MOST_BOARDS, SIDE, GAP, WIDEST = 12, 26, 20, 760
RED = "#cf2630"

rows, columns = map(int, Path(sys.argv[1]).read_text().split()[:2])
output, answer = (Counter(Path(path).read_text(errors="replace").split()) for path in sys.argv[2:4])


def is_board(text: str) -> bool:
    return [len(row) for row in text.split("/")] == [columns] * rows and set(text) <= set("WB./")


def shapes(text: str) -> Iterator[str]:
    at = {(r, c): pawn for r, row in enumerate(text.split("/")) for c, pawn in enumerate(row)}
    for r, c in at:
        fill = "#cdd6c1" if (r + c) % 2 else "#f3f1e7"
        yield f'<rect x="{c * SIDE}" y="{r * SIDE}" width="{SIDE}" height="{SIDE}" fill="{fill}"/>'
    attacks = []
    for (r, c), pawn in at.items():
        x, y = c * SIDE + SIDE // 2, r * SIDE + SIDE // 2
        if pawn != ".":
            fill = "#fff" if pawn == "W" else "#2b3340"
            yield f'<circle cx="{x}" cy="{y}" r="8" fill="{fill}" stroke="#2b3340"/>'
        for step in (-1, 1):
            if pawn == "W" and at.get((r - 1, c + step)) == "B":
                attacks.append(f"M{x} {y}l{step * SIDE} {-SIDE}")
    if attacks:
        yield f'<path class="attack" d="{"".join(attacks)}" stroke="{RED}" stroke-width="3"/>'


def sections() -> dict[str, list[str]]:
    faults = {
        "Not among the answers": [board for board in output if board not in answer],
        "Printed twice": [board for board in output if board in answer and output[board] > 1],
        "Missing": [board for board in answer if board not in output],
    }
    found = faults if any(faults.values()) else {"The boards": list(output)}
    drawable = {title: list(filter(is_board, boards)) for title, boards in found.items()}
    return {title: boards for title, boards in drawable.items() if boards}


def draw() -> None:
    step_x, step_y = columns * SIDE + GAP, rows * SIDE + GAP
    in_a_row = max(1, WIDEST // step_x)
    parts, top, width = [], 0, 280
    for title, boards in sections().items():
        more = f", of which the first {MOST_BOARDS}" if len(boards) > MOST_BOARDS else ""
        parts.append(f'<text x="{GAP}" y="{top + 27}">{title}: {len(boards):,}{more}</text>')
        for index, board in enumerate(boards[:MOST_BOARDS]):
            x, y = GAP + index % in_a_row * step_x, top + 40 + index // in_a_row * step_y
            parts.append(f'<g transform="translate({x} {y})">{"".join(shapes(board))}</g>')
            width, bottom = max(width, x + step_x, 380 if more else 0), y + step_y
        top = bottom - GAP // 2
    if parts:
        size = f'width="{width}" height="{top + GAP // 2}" viewBox="0 0 {width} {top + GAP // 2}"'
        style = 'font-family="sans-serif" font-size="14" fill="#2b3340" stroke-linecap="round"'
        print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *parts, "</svg>", sep="")


draw()
