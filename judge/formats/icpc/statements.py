"""Finding an ICPC package's statements and editorials, and the name that a statement gives it."""

import re
from pathlib import Path

from judge.core.documents import Document, Syntax, by_preference
from judge.core.paths import stays_within
from judge.formats.documents import documents_in

NAME_WITHIN_CHARACTERS = 10_000
_PLAIN_NAME = re.compile(r"^%% *plainproblemname:(.*)", re.MULTILINE)
_NAME = re.compile(r"^ *\\problemname *\{((?:[^\\{}$%\n]|\\[&%$#_])*)\}", re.MULTILINE)


def statements_of(package: Path) -> tuple[Document, ...]:
    """DOMjudge has the statement at the top of the package, and Code Jam's archive a PDF of it."""
    inside = _documents(package, "problem", "statement", "problem_statement")
    return by_preference(
        (*inside, *_documents(package, "problem", "."), *_documents(package, "statement", "."))
    )


def editorials_of(package: Path) -> tuple[Document, ...]:
    return _documents(package, "solution", "solution", "problem_statement")


def name_in_statement(package: Path) -> str:
    """The problem's name as a LaTeX statement has it, which is the only place in many packages.

    A name with formulas or macros is no plain text, and counts only through `plainproblemname`.
    """
    for document in statements_of(package):
        path = document.path
        if document.syntax is Syntax.LATEX and path.is_file() and stays_within(path, package):
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                start = file.read(NAME_WITHIN_CHARACTERS)
            if plain := _PLAIN_NAME.search(start):
                return plain[1].strip()
            if name := _NAME.search(start):
                return name[1].replace("\\", "").replace("~", " ").strip()
    return ""


def _documents(package: Path, stem: str, *folders: str) -> tuple[Document, ...]:
    return by_preference(one for name in folders for one in documents_in(package / name, stem))
