"""A document as HTML with MathML, from which nothing can run or be fetched."""

import re
import secrets
from collections.abc import Callable, Sequence
from functools import lru_cache
from html import escape
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar
from urllib.parse import quote

import nh3
from msgspec import Struct

from judge.core.diagnostics import BadInput, Refusal
from judge.core.documents import Document
from judge.core.problem import Problem
from judge.statements.parsing import Parsed, parse
from judge.statements.pictures import found_pictures, with_targets
from judge.statements.samples import Sample, interleaved
from judge.statements.source import Source, read_source
from judge.statements.tidying import CENTRED
from judge.statements.tools import open_tools
from judge.statements.tree import FLOATING, FORMAT, Node, node, sample_mark

CACHED_DOCUMENTS = 128

_MATH_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mfrac", "msqrt", "mroot"),
    *("mtable", "mtr", "mtd", "menclose", "mmultiscripts", "mprescripts"),
}
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "width"),
    *("linethickness", "lspace", "rspace", "minsize", "maxsize", "columnalign", "scriptlevel"),
}
_ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES)

Value = TypeVar("Value")


class _Page(Struct, frozen=True):
    """A rendered document."""

    parts: tuple[str, ...]
    """HTML and the marks that place samples, by turns."""
    pictures: frozenset[Path] = frozenset()
    folder: str = "\0"
    """The text that stands in the HTML for the address of the problem's folder."""


def to_html(problem: Problem, document: Document, files_url: str) -> str:
    """A document that is not a PDF as sanitised HTML, without its title or any sample.

    `files_url` is the address of the problem's folder, with a final slash. A document that cannot
    be converted gives a paragraph that says why.
    """
    return "".join(map(str, with_samples(problem, document, files_url, ())))


def with_samples(
    problem: Problem, document: Document, files_url: str, samples: Sequence[Sample]
) -> list[str | Sample]:
    """The HTML of `to_html` in pieces, with each sample where the document asks for it."""
    page = _page(problem, document)
    return interleaved([p.replace(page.folder, escape(files_url)) for p in page.parts], samples)


def pictures_of(problem: Problem, document: Document) -> set[Path]:
    """Exactly the files that the document's HTML refers to. Each is under the problem's folder."""
    return set(_page(problem, document).pictures)


def _page(problem: Problem, document: Document) -> _Page:
    if document.is_pdf:
        return _Page(())
    try:
        source = read_source(problem, document)
        pictures = found_pictures(problem, document, _parsing(source).result())
        return _rendering(source, problem.files.folder, tuple(pictures.items())).result()
    except Refusal as refusal:
        cause = escape(str(refusal.diagnostics[0]))
        return _Page((f"<p>{escape(document.path.name)} cannot be shown.</p><pre>{cause}</pre>",))


class _Once(Generic[Value]):
    """Work that is done once, however many threads ask at a time. A refusal is remembered too."""

    def __init__(self, work: Callable[[], Value]) -> None:
        self._work = work
        self._lock = Lock()
        self._outcome: Value | BadInput | None = None

    def result(self) -> Value:
        with self._lock:
            if self._outcome is None:
                try:
                    self._outcome = self._work()
                except BadInput as refusal:
                    self._outcome = refusal
        if isinstance(self._outcome, BadInput):
            raise Refusal(self._outcome.diagnostics)
        return self._outcome


@lru_cache(CACHED_DOCUMENTS)
def _parsing(source: Source) -> _Once[Parsed]:
    def work() -> Parsed:
        with open_tools() as tools:
            return parse(source, tools)

    return _Once(work)


@lru_cache(CACHED_DOCUMENTS)
def _rendering(source: Source, home: Path, pictures: tuple[tuple[str, Path], ...]) -> _Once[_Page]:
    return _Once(lambda: _render(_parsing(source).result(), home, dict(pictures)))


def _render(parsed: Parsed, home: Path, pictures: dict[str, Path]) -> _Page:
    folder, cut = secrets.token_hex(), secrets.token_hex()
    addresses = {name: folder + quote(bytes(p.relative_to(home))) for name, p in pictures.items()}
    files = {addresses[name]: path for name, path in pictures.items()}

    def for_browser(one: Node) -> list[Node]:
        if mark := sample_mark(one):
            return [node("RawBlock", ["html", f"{cut}{mark}{cut}"])]
        if one["t"] == "Image" and one["c"][2][0].lower().endswith(".pdf"):
            return [node("Link", [one["c"][0], [node("Str", "A picture (PDF)")], one["c"][2]])]
        return [one]

    tree = with_targets(parsed.tree, addresses).rewritten(for_browser)
    with open_tools() as tools:
        printed = tools.pandoc(tree.as_json(), "json", "html", "--mathml", "--no-highlight")
    used = set()

    def checked(tag: str, attribute: str, value: str) -> str | None:
        if attribute in ("src", "href") and value in files:
            used.add(files[value])
        elif attribute == "src":
            return None
        return value

    parts = printed.output.decode().split(cut)
    parts[::2] = [_sanitised(part, checked) for part in parts[::2]]
    return _Page(tuple(parts), frozenset(used), folder)


def _sanitised(html: str, attribute_filter: Callable[[str, str, str], str | None]) -> str:
    # The pages allow no style attribute, which is where pandoc puts these.
    html = re.sub(r'(<t[dh] [^<>]*?)style="text-align: (\w+);?"', r'\1align="\2"', html)
    html = re.sub(r'(<img [^<>]*?)style="width:([\d.]+%)[^"]*"', r'\1width="\2"', html)
    return nh3.clean(
        html,
        tags=nh3.ALLOWED_TAGS | _MATH_TAGS,
        clean_content_tags={"script", "style", "annotation"},
        attributes=_ATTRIBUTES,
        allowed_classes={"div": {FLOATING, FORMAT, CENTRED}},
        attribute_filter=attribute_filter,
        url_schemes={"http", "https", "mailto"},
    )
