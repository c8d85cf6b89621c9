"""Finding the other files that a source may include or import.

A guess too many is harmless, because most of the guessed files do not exist.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator

from msgspec import Struct


class Scanner(Struct, frozen=True):
    """The way to find the headers or modules that a source in one language refers to."""

    scan: Callable[[str, str, str], Iterator[tuple[str, bool]]]
    """A function of a file's text, its path and the main file's path, which yields candidates.

    Each is a path from the file's folder, and whether to look there or only in the include folders.
    """
    endings: tuple[str, ...]
    """The endings that a file beside the source must have in order to be staged with it."""


def _c(text: str, _path: str, _main: str) -> Iterator[tuple[str, bool]]:
    for opening, name in re.findall(r'#[ \t]*include[ \t]*([<"])([^>"\n\0]{1,255})[>"]', text):
        yield name, opening == '"'


def _python(text: str, path: str, main: str) -> Iterator[tuple[str, bool]]:
    top = os.path.relpath(os.path.dirname(main), os.path.dirname(path))
    statement = r"\b(?:from[ \t]+([.\w]{1,200})[ \t]+)?import\b[ \t]*(\([^()]*\)|[^\n;#]*)"
    for package, names in re.findall(statement, text.replace("\\\n", " ")):
        dots = len(package) - len(package.lstrip("."))
        start = os.path.join(".", *[".."] * (dots - 1)) if dots else top
        for name in re.findall(r"(?:^|[(,])\s*([\w.*]{1,200})", names):
            parts = [part for part in f"{package}.{name}".split(".") if part]
            if not dots and parts and parts[0] in (*sys.stdlib_module_names, "judge"):
                continue
            for length in range(len(parts) + 1):
                module = os.path.join(start, *parts[:length])
                if length or dots:
                    yield f"{module}/__init__.py", True
                if length:
                    yield f"{module}.py", True


def _java(text: str, _path: str, _main: str) -> Iterator[tuple[str, bool]]:
    code = without_comments_and_strings(text)
    declared = set(re.findall(r"\b(?:class|interface|enum|record)\s+(\w+)", code))
    for name in set(re.findall(r"\b[A-Z]\w{0,200}", code)) - declared:
        yield f"{name}.java", True


def _rust(text: str, path: str, main: str) -> Iterator[tuple[str, bool]]:
    stem = os.path.basename(path).removesuffix(".rs")
    folder = "." if path == main or stem == "mod" else stem
    for name in re.findall(r"\bmod\s+(\w{1,200})\s*;", text):
        yield from ((f"{folder}/{name}.rs", True), (f"{folder}/{name}/mod.rs", True))


def _javascript(text: str, _path: str, _main: str) -> Iterator[tuple[str, bool]]:
    pattern = r"""\b(?:require|from|import)[\s(]*["'](\.\.?/[^"'\n\0]{1,255})["']"""
    for name in re.findall(pattern, text):
        yield from ((name + ending, True) for ending in ("", ".js", "/index.js"))


def without_comments_and_strings(java: str) -> str:
    pattern = (
        r'''//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?'''
    )
    return re.sub(pattern, " ", java, flags=re.DOTALL)


SCANNERS = {
    "c": Scanner(_c, (".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".tpp")),
    "python": Scanner(_python, (".py",)),
    "java": Scanner(_java, (".java",)),
    "rust": Scanner(_rust, (".rs",)),
    "javascript": Scanner(_javascript, (".js", ".mjs", ".cjs")),
}
