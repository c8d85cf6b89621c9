"""The CSV report: a row for each submission. Columns may be added at the end, but not changed."""

from collections.abc import Iterator

from judge.core.wording import points
from judge.reports.report import Report
from judge.reports.rows import Row
from judge.reports.spreadsheet import csv_line, text_cell

COLUMNS = (
    *("problem", "source", "language", "verdict", "score", "max_score", "as_expected"),
    *("passed", "tests", "cpu_ms", "memory_kib", "failed_test", "message"),
)


def render(report: Report) -> Iterator[bytes]:
    yield csv_line(COLUMNS)
    yield from map(csv_line, map(_cells, report.rows))


def _cells(row: Row) -> tuple[object, ...]:
    return (
        *map(text_cell, (row.problem, row.source, row.language or "", row.verdict)),
        *(None if score is None else points(score) for score in (row.score, row.max_score)),
        None if row.as_expected is None else str(row.as_expected).lower(),
        row.passed,
        row.tests,
        None if row.cpu_time is None else round(row.cpu_time * 1000, 1),
        row.memory and row.memory // 1024,
        *map(text_cell, (row.failed_test, row.message)),
    )
