"""A failure in full: what went wrong, on which test, and how to see it again."""

import os
from collections.abc import Iterator
from itertools import zip_longest

from judge.core.problem import Problem
from judge.core.results import SubmissionResult, TestResult
from judge.core.testcases import TestCase
from judge.core.wording import printable, shown
from judge.reports.screen import Screen, display_width, padded
from judge.store.excerpts import excerpt, shows_output


def describe(
    screen: Screen, submission: SubmissionResult, result: TestResult, repeat: str
) -> list[str]:
    """The lines that show one failed test in full. `repeat` is the command that runs it again."""
    case = submission.problem.tests[result.name]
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
        "input": _shown_file(case.input_file),
        "made by": case.generation.command if case.generation else "",
        "answer": _shown_file(case.answer_file),
        "repeat": repeat,
    }
    lines.append("")
    for label, fact in facts.items():
        lines += [f"  {screen.paint(label.ljust(8), 'dim')}{printable(fact)}"] if fact else []
    return lines


def _shown_file(path: str | None) -> str:
    return shown(path) if path and os.path.isfile(path) else ""


def indented(text: str) -> list[str]:
    return [f"  {line}" for line in printable(text).splitlines()]


def _side_by_side(
    screen: Screen, problem: Problem, case: TestCase, result: TestResult
) -> Iterator[str]:
    columns = {"input": excerpt(case.input)}
    if shows_output(problem, case, result):
        columns |= {"expected": excerpt(case.answer), "output": result.output}
    if not columns["input"] and len(columns) == 1:
        return
    max_width = max((screen.width - 2) // len(columns) - 3, 12)
    cells = [
        [_clipped(line.expandtabs(4), max_width) for line in (title, *text.splitlines())]
        for title, text in columns.items()
    ]
    widths = [max(map(display_width, column)) + 3 for column in cells]
    for number, row in enumerate(zip_longest(*cells, fillvalue="")):
        parts = [padded(cell, width) for cell, width in zip(row, widths, strict=True)]
        line = "  " + "".join(parts).rstrip()
        yield screen.paint(line, "dim") if number == 0 else line


def _clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
