"""Reading YAML files, within limits."""

from collections.abc import Callable
from pathlib import Path

from judge.core.diagnostics import Diagnostic, error
from judge.core.limits import MIB
from judge.core.wording import size
from judge.parsing.fields import Field
from judge.parsing.text import normalised
from judge.parsing.tree import Node

MAX_FILE_SIZE = MIB


class YamlReader:
    """Importing the parser takes longer than judging a sample, so trees can be kept by text."""

    def __init__(self, memory: Callable[[str], dict[str, Node]] = lambda _text: {}) -> None:
        self._memory = memory

    def read(
        self, file: Path, diagnostics: list[Diagnostic], prepare: Callable[[bytes], bytes] = bytes
    ) -> Field:
        """The top of the file, which is false if it is unreadable. Complaints go to `diagnostics`."""
        try:
            with file.open("rb") as stream:
                data = stream.read(MAX_FILE_SIZE + 1)
            if len(data) <= MAX_FILE_SIZE:
                return self.parse(prepare(normalised(data)).decode(), file, diagnostics)
            diagnostics.append(
                error(f"the file is over the limit of {size(MAX_FILE_SIZE)}", file=file)
            )
        except OSError as failure:
            diagnostics.append(error(f"cannot read the file: {failure.strerror}", file=file))
        except UnicodeDecodeError as failure:
            line = failure.object.count(b"\n", 0, failure.start) + 1
            cause = f"this is not valid {failure.encoding.upper()}"
            diagnostics.append(error(cause, "save the file as UTF-8", file, line))
        return Field(None, "", 1, file, diagnostics)

    def parse(self, text: str, file: Path, diagnostics: list[Diagnostic]) -> Field:
        memory = self._memory(text)
        tree = memory.get("tree")
        if tree is None:
            from judge.parsing.yaml_parser import parse

            before = len(diagnostics)
            tree = parse(
                text, lambda cause, fix, line: diagnostics.append(error(cause, fix, file, line))
            )
            if tree and len(diagnostics) == before:
                memory["tree"] = tree
        return Field(tree, "", 1, file, diagnostics)
