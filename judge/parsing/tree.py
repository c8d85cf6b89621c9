"""A YAML document as a tree of strings that know their lines.

Scalars stay text, so that the schema types them and YAML does not guess: `NO` is not false, nor
`010` eight.
"""

from msgspec import Struct


class Node(Struct, frozen=True, array_like=True):
    """One value in a YAML document: a text, a list, a map, or None for an empty value."""

    value: "str | list[Node] | dict[str, Node] | None"
    line: int
    """The line on which the value starts or, for a value in a map, the line of its key."""
    weight: int = 1
    """The number of values in the node, with every alias expanded."""
