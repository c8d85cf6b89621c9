"""A spec's `constants`, which stand for {{name}} in the rest of it."""

import re

from judge.core.wording import suggestion
from judge.parsing.fields import Field
from judge.parsing.tree import Node

MAX_VALUE_CHARACTERS = 1000

_NAME = r"[a-zA-Z_][a-zA-Z0-9_]*"


def read_constants(section: Field) -> dict[str, str]:
    constants = {}
    for name, field in section.entries().items():
        value = field.text()
        if complaint := _complaint(name, value):
            field.error(*complaint)
        else:
            constants[name] = value
    return constants


def is_constant(name: str, value: str) -> bool:
    """Whether a spec may have this constant."""
    return _complaint(name, value) is None


def _complaint(name: str, value: str) -> tuple[str, str] | None:
    """Why this cannot be a constant, and what to do."""
    if not re.fullmatch(_NAME, name):
        return "a constant's name has only letters, digits and underscores", "rename it"
    if len(value) > MAX_VALUE_CHARACTERS or not value.isprintable():
        return f"a constant is one line of at most {MAX_VALUE_CHARACTERS:,} characters", ""
    if "{{" in value:
        return "a constant cannot be made of others", "write its value out"
    return None


def with_constants(spec: Field, constants: dict[str, str]) -> Field:
    """The spec with the constants put into its values. Each stays text within its value."""
    if not constants or spec.node is None:
        return spec

    def value_of(match: re.Match[str], line: int) -> str:
        if match[1] not in constants:
            cause = f"`{match[0]}` is left as it is, because no constant has that name"
            spec.at(Node(None, line)).warn(cause, suggestion(match[1], constants))
        return constants.get(match[1], match[0])

    def filled(node: Node) -> Node:
        value = node.value
        if isinstance(value, str):
            value = re.sub(rf"\{{\{{({_NAME})\}}\}}", lambda m: value_of(m, node.line), value)
        elif isinstance(value, list):
            value = list(map(filled, value))
        elif isinstance(value, dict):
            value = {key: filled(child) for key, child in value.items()}
        return Node(value, node.line, node.weight)

    return spec.at(filled(spec.node))
