"""A file of problems, of which only each one's id and place are kept in memory."""

from collections.abc import Iterator
from hashlib import sha256

from msgspec import Struct

from judge.core.diagnostics import BadInput, Diagnostic, error, warning
from judge.core.problem import Problem
from judge.core.wording import quoted
from judge.formats.rows.fields import Row, decode_row
from judge.formats.rows.lines import LinesFile, Place
from judge.formats.rows.problems import is_slow_to_read, likely_meant, problem_id, read_problem
from judge.languages.catalog import Catalog
from judge.parsing.values import Invalid

MAX_CHECKED_KEYS = 1000


class Indexed(Struct, frozen=True, gc=False):
    """Where a problem's row is, and the hash of its content."""

    place: Place
    digest: bytes


class ProblemIndex:
    """The problems of a file, by id. Iterate over `scan` once, and then `load` any of them."""

    def __init__(self, file: LinesFile, catalog: Catalog) -> None:
        self.problems: dict[str, Indexed] = {}
        self._file = file
        self._catalog = catalog
        self._checked_keys: set[str] = set()

    def scan(self) -> Iterator[list[Diagnostic]]:
        """Indexes each row, and gives what is wrong with it.

        A row that is slow to read is checked only if it is loaded. A bad row that has an id is
        indexed too, so that its solutions can be told what is wrong.
        """
        path = self._file.path
        for place, line in self._file:
            diagnostics: list[Diagnostic] = []
            try:
                row = decode_row(line)
                diagnostics += self._misspellings(row, place)
                self._add(problem_id(row), Indexed(place, sha256(line).digest()))
                if not is_slow_to_read(row):
                    read_problem(row, self._catalog)
            except Invalid as invalid:
                diagnostics.append(error(invalid.cause, invalid.fix, path, place.number))
            yield diagnostics

    def load(self, id: str) -> Problem:
        """Reads a problem. Raises BadInput, with the line, if its row is bad."""
        place = self.problems[id].place
        try:
            return read_problem(decode_row(self._file.at(place)), self._catalog)
        except Invalid as invalid:
            raise BadInput(invalid.cause, invalid.fix, self._file.path, place.number) from None

    def _add(self, id: str, indexed: Indexed) -> None:
        first = self.problems.setdefault(id, indexed)
        if first is not indexed:
            cause = f"line {first.place.number:,} has the id {quoted(id)} too, and that row is used"
            raise Invalid(cause, "give each problem an `id` of its own")

    def _misspellings(self, row: Row, place: Place) -> Iterator[Diagnostic]:
        for key in row:
            if key not in self._checked_keys and len(self._checked_keys) < MAX_CHECKED_KEYS:
                self._checked_keys.add(key)
                if (meant := likely_meant(key)) and meant not in row:
                    cause, fix = f"the key {quoted(key)} is ignored", f"did you mean `{meant}`?"
                    yield warning(cause, fix, self._file.path, place.number)
