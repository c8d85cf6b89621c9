"""A failure in full: what went wrong, on which test, and how to see it again."""

import os
from collections.abc import Iterator
from itertools import zip_longest

from judge.core.problem import Case, Problem
from judge.core.results import CaseResult, Submission
from judge.core.verdict import Verdict
from judge.core.wording import beginning, printable, shown
from judge.parsing.text import normalised
from judge.reports.screen import Screen, display_width, padded

LINES = 12
"""Files longer than this are shown by their beginning."""


def describe(screen: Screen, submission: Submission, result: CaseResult, repeat: str) -> list[str]:
    case = next(case for case in submission.problem.cases if case.name == result.name)
    heading = f"{screen.verdict(result.verdict)} on {screen.paint(printable(result.name), 'bold')}"
    lines = [f"{printable(submission.name)}: {heading}", *indented(result.message)]
    if table := list(_side_by_side(screen, submission.problem, case, result)):
        lines += ["", *table]
    if result.transcript:
        legend = screen.paint("  transcript (> from the solution, < to it)", "dim")
        lines += ["", legend, *indented(result.transcript)]
    if result.stderr:
        lines += ["", screen.paint("  standard error", "dim"), *indented(result.stderr)]
    facts = {
        "input": shown(case.input) if os.path.isfile(case.input) else "",
        "made by": case.generation.command if case.generation else "",
        "answer": shown(case.answer) if os.path.isfile(case.answer) else "",
        "repeat": repeat,
    }
    lines.append("")
    for label, fact in facts.items():
        lines += [f"  {screen.paint(label.ljust(8), 'dim')}{printable(fact)}"] if fact else []
    return lines


def indented(text: str) -> list[str]:
    return [f"  {line}" for line in printable(text).splitlines()]


def shows_output(problem: Problem, case: Case, result: CaseResult) -> bool:
    """Whether the output beside the answer would explain anything."""
    is_plain = not problem.interactor and problem.passes == 1 and not case.rubric.is_static
    return is_plain and (result.verdict.is_about_output or result.verdict is Verdict.RTE)


def _side_by_side(
    screen: Screen, problem: Problem, case: Case, result: CaseResult
) -> Iterator[str]:
    columns = {"input": excerpt(case.input)}
    if shows_output(problem, case, result):
        columns |= {"expected": excerpt(case.answer), "output": result.output}
    if not columns["input"] and len(columns) == 1:
        return
    most = max((screen.width - 2) // len(columns) - 3, 12)
    cells = [
        [_clipped(line.expandtabs(4), most) for line in (title, *text.splitlines())]
        for title, text in columns.items()
    ]
    widths = [max(map(display_width, column)) + 3 for column in cells]
    for number, row in enumerate(zip_longest(*cells, fillvalue="")):
        parts = [padded(cell, width) for cell, width in zip(row, widths, strict=True)]
        line = "  " + "".join(parts).rstrip()
        yield screen.paint(line, "dim") if number == 0 else line


def excerpt(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return beginning(normalised(file.read(1 << 14)), lines=LINES, width=100)
    except (OSError, UnicodeError):
        return ""


def _clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
