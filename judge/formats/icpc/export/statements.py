"""An exported package's statements and editorials, in each of their languages."""

import re

from judge.core.documents import DEFAULT_LANGUAGE, Document, Syntax
from judge.formats.documents import by_language, supporting_files
from judge.formats.icpc.export.draft import Dialect, Draft
from judge.languages.folders import substituted
from judge.parsing.text import normalised
from judge.store.files import read_regular


def statement_languages(draft: Draft) -> list[str]:
    """The languages that the package has a statement in. One without any gets an empty one."""
    return list(by_language(draft.problem.files, "statement")) or [DEFAULT_LANGUAGE]


def add_statements(draft: Draft) -> None:
    problem, tree = draft.problem, draft.tree
    folder = "problem_statement" if draft.has_legacy_layout else "statement"
    tree.files |= {
        f"{folder}/{name}": path for name, path in supporting_files(problem.files).items()
    }
    statements = by_language(problem.files, "statement")
    for document in statements.values():
        _add_statement(draft, document, folder)
    if not statements:
        tree.files[f"{folder}/problem.{DEFAULT_LANGUAGE}.tex"] = _titled(problem.name, b"")
    elif draft.dialect is Dialect.DOMJUDGE:
        _add_for_domjudge(draft, next(iter(statements.values())))
    for language, document in by_language(problem.files, "editorial").items():
        if draft.has_legacy_layout or document.syntax is Syntax.HTML:
            tree.lose(f"the editorial: {draft.dialect.value} has no place for it")
        else:
            name = f"solution/solution.{language}{document.path.suffix}"
            tree.files[name] = _content(draft, document)


def _add_statement(draft: Draft, document: Document, folder: str) -> None:
    tree, stem = draft.tree, f"{folder}/problem.{document.language}"
    if document.is_pdf:
        tree.files[f"{stem}.pdf"] = str(document.path)
        return
    # The format adds the title itself.
    text = re.sub(rb"\A# .*\n+", b"", _content(draft, document))
    if document.syntax is Syntax.MARKDOWN and not draft.has_legacy_layout:
        tree.files[f"{stem}.md"] = text
        if draft.dialect is Dialect.PROBLEMTOOLS:  # it fails with both, and BAPCtools without LaTeX
            return
    if latex := draft.bundle.renderer.latex(document, tree):
        tree.files[f"{stem}.tex"] = latex.text.encode()
        tree.files |= {f"{folder}/{name}": str(path) for name, path in latex.pictures.items()}
    else:
        text = text.replace(b"\\end{verbatim}", b"\\end {verbatim}")
        verbatim = b"\\begin{verbatim}\n%b\\end{verbatim}\n" % text
        tree.files[f"{stem}.tex"] = _titled(draft.problem.name, verbatim)


def _add_for_domjudge(draft: Draft, document: Document) -> None:
    """DOMjudge shows only PDF, HTML and plain text."""
    tree = draft.tree
    if document.is_pdf:
        tree.files["problem_statement/problem.pdf"] = str(document.path)
    elif pdf := draft.bundle.renderer.statement_pdf(tree):
        tree.files["problem_statement/problem.pdf"] = pdf
    else:
        tree.files["problem_statement/problem.txt"] = _content(draft, document)


def _content(draft: Draft, document: Document) -> bytes:
    content = read_regular(document.path)
    return content if document.is_pdf else substituted(normalised(content), draft.problem.constants)


def _titled(name: str, body: bytes) -> bytes:
    return b"\\problemname{%b}\n\n%b" % (re.sub(r"[\\{}$&#^_%~]", " ", name).encode(), body)
