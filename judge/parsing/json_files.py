"""Parsing a JSON file into the same `Node`s as a YAML file, with line numbers."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from judge.core.diagnostics import BadInput
from judge.parsing.fields import Node

MAX_NESTING = 20

_TOO_DEEP = f"this is nested deeper than the limit of {MAX_NESTING}"


def parse_json(text: str, file: Path, on_repeat: Callable[[str, int], None]) -> Node:
    """The tree of a JSON text. Raises BadInput if it is not valid.

    The last of two equal keys is kept, and `on_repeat` is called with a message and its line.
    """
    key_lines = _key_lines(text)

    def node(value: object, line: int, depth: int) -> Node:
        if depth > MAX_NESTING:
            raise BadInput(_TOO_DEEP, file=file, line=line)
        if isinstance(value, list):
            return Node([node(item, line, depth + 1) for item in value], line)
        if not isinstance(value, tuple):
            return Node(None if value is None else _scalar(value), line)
        entries: dict[str, Node] = {}
        for key, item in value:
            name, child = _scalar(key), node(item, next(key_lines), depth + 1)
            if name in entries:
                on_repeat(f"duplicate key `{name}`, also on line {entries[name].line}", child.line)
            entries[name] = child
        return Node(entries, line)

    try:
        return node(json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str), 1, 1)
    except json.JSONDecodeError as failure:
        cause = f"this is not valid JSON: {failure.msg.removesuffix(' at').lower()}"
        raise BadInput(cause, file=file, line=failure.lineno) from None
    except RecursionError:
        raise BadInput(_TOO_DEEP, file=file) from None


def _key_lines(text: str) -> Iterator[int]:
    """The line of each key in a valid JSON text, in order, since Python's reader gives none."""
    line = 1
    for token in re.finditer(r'\n|"(?:[^"\\]|\\.)*+"(?=(\s*:)?)', text):
        line += token[0] == "\n"
        if token[1]:
            yield line


def _scalar(value: object) -> str:
    """A single value as text, without the unpaired surrogates that JSON allows."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else json.dumps(value)
