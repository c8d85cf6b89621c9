"""Reading YAML files, within limits."""

from collections.abc import Callable
from pathlib import Path

from judge.core.diagnostics import Diagnostic, error
from judge.core.limits import MIB
from judge.core.wording import size
from judge.parsing.fields import Field
from judge.parsing.text import normalised
from judge.parsing.tree import Node

LARGEST_FILE = MIB


class YamlReader:
    """Importing the parser takes longer than judging a sample, so trees can be kept by text."""

    def __init__(self, memory: Callable[[str], dict[str, Node]] = lambda _text: {}) -> None:
        self._memory = memory

    def read(
        self, file: Path, found: list[Diagnostic], prepare: Callable[[bytes], bytes] = bytes
    ) -> Field:
        """The top of the file, which is false if it is unreadable. Complaints go to `found`."""
        try:
            with file.open("rb") as stream:
                data = stream.read(LARGEST_FILE + 1)
            if len(data) <= LARGEST_FILE:
                return self.parse(prepare(normalised(data)).decode(), file, found)
            found.append(error(f"the file is over the limit of {size(LARGEST_FILE)}", file=file))
        except OSError as problem:
            found.append(error(f"cannot read the file: {problem.strerror}", file=file))
        except UnicodeDecodeError as problem:
            line = problem.object.count(b"\n", 0, problem.start) + 1
            cause = f"this is not valid {problem.encoding.upper()}"
            found.append(error(cause, "save the file as UTF-8", file, line))
        return Field(None, "", 1, file, found)

    def parse(self, text: str, file: Path, found: list[Diagnostic]) -> Field:
        memory = self._memory(text)
        tree = memory.get("tree")
        if tree is None:
            from judge.parsing.yaml_parser import parse

            before = len(found)
            tree = parse(text, lambda cause, fix, line: found.append(error(cause, fix, file, line)))
            if tree and len(found) == before:
                memory["tree"] = tree
        return Field(tree, "", 1, file, found)
