"""A list of people, in a CSV file as spreadsheets save it."""

import csv
import io
import unicodedata
from pathlib import Path

from msgspec import Struct

from judge.core.diagnostics import BadInput, error, refuse_if_any_error
from judge.core.limits import MIB
from judge.core.wording import listed, quoted, size
from judge.parsing.text import normalised

MAX_ROSTER_BYTES = MIB
MAX_PEOPLE = 5000
MAX_NAME_LENGTH = 100

_SAVE_AS = 'save it as "CSV UTF-8"'


class Person(Struct, frozen=True):
    """One row of a roster."""

    name: str
    details: dict[str, str] = {}
    """The other columns, by their titles in lower case."""


def read_roster(path: Path) -> list[Person]:
    """The people in the column `name`, in order. Raises Refusal, with each mistake."""
    rows = _rows(path, _text(path))
    titles = [_tidy(title).casefold() for title in rows[0][1]] if rows else []
    if titles.count("name") != 1:
        found = listed(map(quoted, filter(None, titles[:8])), "and")
        cause = f"the first row must have one title `name`, and has {found}"
        raise BadInput(cause, "put `name` above the people's names", path, 1)
    people: dict[str, Person] = {}
    mistakes = []
    for line, cells in rows[1:]:
        details = dict(zip(titles, map(_tidy, cells), strict=False))
        name = details.pop("name", "")
        if any(cell.strip() for cell in cells[len(titles) :]):
            cause, fix = "this row has more cells than the first", "put quotes round a name"
        elif not (name.isprintable() and 0 < len(name) <= MAX_NAME_LENGTH):
            cause, fix = f"a name is from 1 to {MAX_NAME_LENGTH} visible characters", ""
        elif name.casefold() in people:
            cause, fix = f"{quoted(name)} is here twice", "tell the two apart, as with an initial"
        else:
            people[name.casefold()] = Person(name, details)
            continue
        mistakes.append(error(cause, fix, path, line))
    refuse_if_any_error(mistakes)
    if not 0 < len(people) <= MAX_PEOPLE:
        raise BadInput(f"a roster has from 1 to {MAX_PEOPLE:,} people", file=path)
    return list(people.values())


def _text(path: Path) -> str:
    try:
        if not path.is_file():
            raise BadInput("there is no such file", file=path)
        with path.open("rb") as file:
            data = file.read(MAX_ROSTER_BYTES + 1)
        if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise BadInput("this is a spreadsheet's own file, and not CSV", _SAVE_AS, path)
        if len(data) > MAX_ROSTER_BYTES:
            raise BadInput(f"the file is over the limit of {size(MAX_ROSTER_BYTES)}", file=path)
        return normalised(data).decode()
    except OSError as failure:
        raise BadInput(f"cannot read the file: {failure.strerror}", file=path) from None
    except UnicodeError:
        raise BadInput("this is not UTF-8", _SAVE_AS, path) from None


def _rows(path: Path, text: str) -> list[tuple[int, list[str]]]:
    """The rows that are not empty, each with its line."""
    if text.startswith(("sep=", '"sep=')):  # a line for Excel, which the titles make needless
        text = "\n" + text.partition("\n")[2]
    titles = text.lstrip().partition("\n")[0]
    # With a single column, commas belong to the names: a spreadsheet may not have quoted them.
    delimiter = max("\t;,", key=titles.count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return [(reader.line_num, row) for row in reader if any(cell.strip() for cell in row)]
    except csv.Error as failure:
        raise BadInput(f"this is not valid CSV: {failure}", "", path, reader.line_num) from None


def _tidy(cell: str) -> str:
    """The cell with plain, single spaces, and its accents in one of Unicode's two forms."""
    return unicodedata.normalize("NFC", " ".join(cell.replace("\u200b", "").split()))
