"""CSV for spreadsheets, in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from judge.core.wording import printable

_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
"""Matches where a spreadsheet formula could begin in a cell.

In many countries, a spreadsheet also splits cells at semicolons.
"""


def text_cell(text: str) -> str:
    return _FORMULA.sub(r"\1'", re.sub(r"[\t\n]", " ", printable(text)))


def csv_line(cells: Iterable[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().encode()
