"""Converting a problem's documents on behalf of the writer of a format."""

from collections.abc import Iterator
from contextlib import contextmanager

from judge.core.diagnostics import Refusal
from judge.core.documents import Document, Syntax
from judge.engine.engine import Engine
from judge.formats.bundle import LatexDocument
from judge.formats.loading import LoadedProblem
from judge.formats.tree import Tree
from judge.services.booklet import booklet_of
from judge.statements.exporting import to_latex
from judge.statements.library_checker import as_markdown
from judge.statements.pdf import to_pdf
from judge.statements.source import read_source
from judge.store.files import read_regular


class DocumentRenderer:
    """A bundle's `Renderer`. Without the pdf extra it names the loss, and the export goes on."""

    def __init__(self, engine: Engine, loaded: LoadedProblem) -> None:
        self._engine = engine
        self._loaded = loaded

    def latex(self, document: Document, tree: Tree) -> LatexDocument | None:
        with _or_lost(f"the formatting of {document.path.name}, as LaTeX", tree):
            latex = to_latex(self._loaded.problem, document)
            for loss in latex.losses:
                tree.lose(loss)
            return latex
        return None

    def statement_pdf(self, tree: Tree) -> bytes | None:
        with _or_lost("the statement as a PDF", tree):
            content, warnings = to_pdf(booklet_of(self._engine, [self._loaded], "statement"))
            for diagnostic in warnings:
                self._engine.emit(diagnostic)
            return content
        return None

    def markdown(self, document: Document) -> bytes:
        if document.syntax is Syntax.LIBRARY_CHECKER:
            return as_markdown(read_source(self._loaded.problem, document)).encode() + b"\n"
        return read_regular(document.path)


@contextmanager
def _or_lost(what: str, tree: Tree) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        cause = refusal.diagnostics[0]
        tree.lose("; ".join(filter(None, (f"{what}: {cause.message}", cause.fix))))
