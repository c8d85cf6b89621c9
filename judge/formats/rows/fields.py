"""Taking values of the right types out of a row."""

from typing import Any, TypeVar
from unicodedata import normalize

from judge.parsing import json_text
from judge.parsing.values import Invalid

T = TypeVar("T")
Row = dict[str, Any]

_KINDS: dict[type, str] = {str: "a string", list: "a list", dict: "an object"}


def decode_row(line: bytes) -> Row:
    try:
        row = json_text.decode(line)
    except Invalid as invalid:
        fix = invalid.fix or "write one JSON object on each line"
        raise Invalid(f"the row is {invalid.cause}", fix) from None
    if not isinstance(row, dict):
        raise Invalid("the row is not an object", "write one JSON object on each line")
    return row


def optional(row: Row, key: str, kind: type[T]) -> T | None:
    """The key's value, or None if it is missing or null.

    A list or an object may also be given as a string of JSON, as data sets store them.
    """
    value = row.get(key)
    if isinstance(value, str) and kind is not str:
        try:
            value = json_text.decode(value) if value.strip() else None
        except Invalid as invalid:
            raise Invalid(f"`{key}` is {invalid.cause}") from None
    if value is not None and not isinstance(value, kind):
        raise Invalid(f"`{key}` must be {_KINDS[kind]}")
    return value


def required(row: Row, key: str, kind: type[T]) -> T:
    value = optional(row, key, kind)
    if value is None:
        raise Invalid(f"`{key}` is missing")
    return value


def identifier(row: Row, key: str) -> str:
    """An id as a string. A number is the same as its digits, and accents are composed."""
    value = row.get(key)
    if isinstance(value, float) and value.is_integer():  # as pandas writes a column with gaps
        value = int(value)
    if value is None:
        raise Invalid(f"`{key}` is missing")
    if type(value) not in (str, int) or value == "":
        raise Invalid(f"`{key}` must be a whole number, or a string that is not empty")
    return normalize("NFC", str(value))


def test_pairs(tests: list[Any]) -> list[tuple[Any, Any]]:
    """The `input` and the `output` of each of a list of objects."""
    for number, test in enumerate(tests, 1):
        if not (isinstance(test, dict) and {"input", "output"} <= test.keys()):
            raise Invalid(f"test {number} must be an object with `input` and `output`")
    return [(test["input"], test["output"]) for test in tests]


def paired(row: Row, inputs_key: str, outputs_key: str) -> list[tuple[Any, Any]]:
    """The tests of an object that has a list of inputs and a list of outputs."""
    inputs, outputs = (optional(row, key, list) or [] for key in (inputs_key, outputs_key))
    if len(inputs) != len(outputs):
        counts = f"{len(inputs):,} and {len(outputs):,}"
        raise Invalid(f"`{inputs_key}` and `{outputs_key}` differ in length: {counts}")
    return list(zip(inputs, outputs, strict=True))
