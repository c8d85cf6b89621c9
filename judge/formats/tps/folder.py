"""A task's folder: its JSON files, and its other files and programs."""

import os
import re
from codecs import BOM_UTF8
from pathlib import Path

from judge.core.diagnostics import BadInput, error, warning
from judge.core.limits import MIB
from judge.core.paths import stays_within
from judge.core.programs import Program
from judge.core.wording import size
from judge.disk.files import read_regular
from judge.formats.format import ProblemFolder, file_name
from judge.parsing import values
from judge.parsing.fields import Field
from judge.parsing.json_files import parse_json
from judge.parsing.text import normalised

MAX_TEXT_BYTES = 4 * MIB

_STANDARDS = {"0x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23}
_CPP_BY_STANDARD = {11: "cpp11", 14: "cpp14", 17: "cpp17", 20: "cpp", 23: "cpp23"}


class TaskFolder:
    """A task's folder and problem.json, shared by the readers of its parts."""

    def __init__(self, folder: ProblemFolder) -> None:
        self.path = folder.path
        self.catalog = folder.catalog
        self.diagnostics = folder.diagnostics
        self.spec = self.json("problem.json")
        self.name = self.spec["name"].read(_short_name, self.path.name)

    def error(self, cause: str, fix: str, file: str, line: int | None = None) -> None:
        self.diagnostics.append(error(cause, fix, self.path / file, line))

    def warn(self, cause: str, fix: str, file: str, line: int | None = None) -> None:
        self.diagnostics.append(warning(cause, fix, self.path / file, line))

    def flag(self, key: str, default: bool) -> bool:
        return self.spec[key].read(values.boolean, default)

    def file(self, name: str) -> Path | None:
        """The path of a file in the task, if it exists. Refuses one that leads out of the task."""
        path = self.path / name
        if not os.path.isfile(path):
            return None
        if not stays_within(path, self.path):
            raise BadInput("this leads to a file outside the task", "copy it into the task", path)
        return Path(os.path.normpath(path))

    def text(self, name: str) -> str | None:
        """The text of a file in the task, if it exists."""
        if not (path := self.file(name)):
            return None
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise BadInput(f"the file is over the limit of {size(MAX_TEXT_BYTES)}", file=path)
        try:
            text = normalised(read_regular(path)).decode()
        except UnicodeError:
            raise BadInput("this is not valid UTF-8", "save the file as UTF-8", path) from None
        if "\0" in text:
            raise BadInput("the file has a NUL character", "remove it", path)
        return text

    def mentions(self, name: str, pattern: bytes) -> list[bytes]:
        """The matches of a pattern in a script or a source, which is only searched.

        It may lie outside the task, as tasks often link to the scripts of a shared copy of TPS.
        """
        path = self.path / name
        if not os.path.isfile(path) or path.stat().st_size > MAX_TEXT_BYTES:
            return []
        return re.findall(pattern, read_regular(path).removeprefix(BOM_UTF8))

    def json(self, name: str, *, decides_verdicts: bool = True) -> Field:
        """The object in a JSON file, which is empty if there is no such file."""
        path, text = self.path / name, self.text(name)
        complain = self.error if decides_verdicts else self.warn
        tree = parse_json(
            "{}" if text is None else text,
            path,
            lambda cause, line: complain(cause, "remove one of the two", name, line),
        )
        if not isinstance(tree.value, dict):
            raise BadInput("this is not a JSON object", "write it as {...}", path)
        return Field(tree, "", None, path, self.diagnostics)

    def program(self, name: str) -> Program | None:
        """A jury program, in the standard of C++ that its folder's Makefile asks for.

        The standard decides the order of evaluation, and so the tests that a generator makes.
        """
        _check_link(self.path / name)
        if not (path := self.file(name)):
            return None
        if path.suffix != ".cpp":
            return Program(path)
        _check_link(path.with_name("testlib.h"))
        return Program(path, self.cpp_language(f"{os.path.dirname(name)}/Makefile"))

    def cpp_language(self, *scripts: str) -> str | None:
        """The id of the newest C++ that the scripts build with, if they name any."""
        pattern = rb"(?m)^[^#\n]*-std=(?:gnu|c)\+\+(\w\w)"
        found = (text.decode() for name in scripts for text in self.mentions(name, pattern))
        years = (int(text) if text.isdigit() else _STANDARDS.get(text, 0) for text in found)
        return _CPP_BY_STANDARD.get(max(years, default=0))


def _short_name(text: str) -> str:
    """Parses a task's name, after which its files and folders are called."""
    return file_name(text, "write it like mountains")


def _check_link(path: Path) -> None:
    """Refuses a link that leads nowhere, as in a clone without its submodules."""
    if os.path.islink(path) and not os.path.exists(path):
        fix = "if it leads into a submodule, run `git submodule update --init`"
        raise BadInput(f"this links to {os.readlink(path)}, which is missing", fix, path)
