"""Which statements and editorials a problem has."""

from collections.abc import Sequence

from judge.core.documents import Document
from judge.core.documents import Kind as Kind
from judge.core.problem import Problem
from judge.formats.documents import by_language


def documents(problem: Problem, kind: Kind) -> list[Document]:
    """One document for each language, the preferred first. A link out of the problem is none."""
    return list(by_language(problem.files, kind).values())


def in_language(available: Sequence[Document], language: str) -> Document | None:
    """The document in this language, or else in a variety of it, as `pt-BR` is of `pt`."""
    wanted = language.lower()
    exact = (one for one in available if one.language.lower() == wanted)
    related = (one for one in available if one.language.split("-")[0] == wanted.split("-")[0])
    return next(exact, None) or next(related, None)
