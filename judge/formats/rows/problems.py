"""A row of a problems file, in the judge's own shape or in a data set's."""

from collections.abc import Callable
from difflib import get_close_matches

from msgspec import Struct

from judge.core.problem import Problem
from judge.core.programs import JuryProgram, Program
from judge.formats.memory import LIMIT_KEYS, problem_of_values, with_checking, with_limits
from judge.formats.rows import data_sets, packed
from judge.formats.rows.fields import Row, identifier, optional, required, test_pairs
from judge.formats.rows.solutions import read_program
from judge.languages.catalog import Catalog
from judge.parsing.values import Invalid

_OPTIONAL_KEYS = (*LIMIT_KEYS, "checker", "tolerance", "function")
_DATA_SET_KEYS = ("memory_limit_bytes",)


class _Shape(Struct, frozen=True):
    """One way to write a problem as a row."""

    tests_keys: tuple[str, ...]
    """A row has this shape if it has one of these keys."""
    id_key: str
    """Where the id is, in a row that has no `id`."""
    read: Callable[[str, Row], Problem]


def _read_native(id: str, row: Row) -> Problem:
    tests = test_pairs(required(row, "tests", list))
    return problem_of_values(id, tests, optional(row, "function", str))


_SHAPES = (
    _Shape(("tests",), "id", _read_native),
    _Shape(("input_output",), "problem_id", data_sets.read_apps),
    _Shape(data_sets.CODE_CONTESTS_TESTS, "name", data_sets.read_code_contests),
    _Shape(
        ("public_test_cases", "private_test_cases"), "question_id", data_sets.read_live_code_bench
    ),
)


def problem_id(row: Row) -> str:
    return identifier(row, "id" if row.get("id") is not None else _shape_of(row).id_key)


def read_problem(row: Row, catalog: Catalog) -> Problem:
    """The row's problem. The keys for limits and for checking work in a row of any shape."""
    problem = _shape_of(row).read(problem_id(row), row)
    time, memory, output = map(row.get, LIMIT_KEYS)
    problem = with_limits(problem, data_sets.duration(time), memory, output)
    return with_checking(problem, _checker(row, catalog), row.get("tolerance"))


def is_slow_to_read(row: Row) -> bool:
    return packed.is_packed(row.get("private_test_cases"))


def likely_meant(key: str) -> str | None:
    """The optional key of which this one may be a misspelling. Any other key is ignored."""
    if key in (*_OPTIONAL_KEYS, *_DATA_SET_KEYS):
        return None
    if key in ("fn_name", "func_name", "entry_point"):
        return "function"
    return next(iter(get_close_matches(key.lower()[:100], _OPTIONAL_KEYS, 1, 0.8)), None)


def _shape_of(row: Row) -> _Shape:
    for shape in _SHAPES:
        if any(row.get(key) is not None for key in shape.tests_keys):
            return shape
    fix = "give it `tests`, or use a row of APPS, CodeContests or LiveCodeBench"
    if "problem" in row and "source" in row:
        fix = "this looks like a solution; name the problems' file first"
    raise Invalid("the problem has no tests", fix)


def _checker(row: Row, catalog: Catalog) -> str | JuryProgram[Program] | None:
    checker = row.get("checker")
    if checker is None or isinstance(checker, str):
        return checker
    if not isinstance(checker, dict):
        raise Invalid("`checker` must be a name, or an object with `source` and `language`")
    try:
        program = read_program(checker, catalog, "checker", "python")
    except Invalid as invalid:
        raise Invalid(f"in `checker`, {invalid.cause}", invalid.fix) from None
    match checker.get("protocol"):
        case None | "testlib":
            return JuryProgram(program)
        case "icpc":
            return JuryProgram(program, "icpc")
    raise Invalid("the checker's `protocol` must be testlib or icpc")
