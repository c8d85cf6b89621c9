"""Which statements and editorials a problem has."""

from typing import Literal

from judge.core.documents import SYNTAX_BY_ENDING, Document
from judge.core.paths import stays_within
from judge.core.problem import Problem

Kind = Literal["statement", "editorial"]


def documents(problem: Problem, kind: Kind) -> list[Document]:
    """One document for each language, the preferred first. A link out of the problem is none."""
    files = problem.files
    path = files.statement if kind == "statement" else files.editorial
    declared = [Document(path, SYNTAX_BY_ENDING[path.suffix])] if path else []
    best: dict[str, Document] = {}
    for document in declared:
        if document.path.is_file() and stays_within(document.path, files.folder):
            best.setdefault(document.language, document)
    return list(best.values())
