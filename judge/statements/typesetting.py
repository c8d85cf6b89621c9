"""Running Typst on a document, and writing Python values as Typst literals."""

import json
import os
import sys
from pathlib import Path
from typing import Literal

from msgspec import Struct

from judge.core.limits import GIB, MIB, Limits
from judge.statements.tools import Tools, installed_folder

BOOKLET_LIMITS = Limits(time=120, memory=2 * GIB, output=256 * MIB)

FONT_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
)
_SCRIPT = str(Path(__file__).with_name("typst_script.py"))
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


class Typeset(Struct, frozen=True):
    """What Typst made, and the characters in it that no font has."""

    content: bytes
    missing: list[str]


def find_typst() -> Path:
    """The folder that has Typst's package."""
    return installed_folder("typst", "typst").parent


def typeset(tools: Tools, main: str, format: Literal["pdf", "svg"], limits: Limits) -> Typeset:
    """Compiles the source `main`, which may use the files in the tools' folder."""
    (tools.folder / "main.typ").write_text(main, encoding="utf-8")
    fonts = list(filter(os.path.isdir, map(os.path.expanduser, FONT_FOLDERS)))
    python, packages, root = os.path.realpath(sys.executable), str(find_typst()), str(tools.folder)
    argv = (python, "-I", "-S", _SCRIPT, packages, root, format, *fonts)
    reads = (python, sys.base_prefix, _SCRIPT, packages, root, *fonts)
    missing, _, content = tools.run(argv, limits, reads).output.partition(b"\n")
    return Typeset(content, json.loads(missing))


def literal(value: object) -> str:
    """A value as a Typst literal. Strings are escaped, so they can never become code."""
    match value:
        case None:
            return "none"
        case bool() | int():
            return str(value).lower()
        case dict():
            pairs = (f"{literal(key)}: {literal(item)}" for key, item in value.items())
            return f"({', '.join(pairs) or ':'})"
        case list() | tuple():
            return f"({''.join(f'{literal(item)},' for item in value)})"
    return f'"{str(value).translate(_ESCAPES)}"'
