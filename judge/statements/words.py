"""The headings that the judge adds to a statement, in the languages that it knows."""

from functools import cache
from pathlib import Path

import yaml

from judge.core.documents import DEFAULT_LANGUAGE


def words_in(language: str) -> dict[str, str]:
    """The headings by key. English stands in for any that the language lacks."""
    table = _table()
    return table[DEFAULT_LANGUAGE] | table.get(language.partition("-")[0], {})


@cache
def _table() -> dict[str, dict[str, str]]:
    table: dict[str, dict[str, str]] = yaml.safe_load(
        Path(__file__).with_name("words.yaml").read_bytes()
    )
    return table
