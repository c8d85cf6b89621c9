"""Converting a document to HTML with MathML, sanitised so that it runs and fetches nothing."""

import re
import secrets
import shutil
import time
from base64 import b64encode
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from html import escape
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar
from urllib.parse import quote

import nh3
from msgspec import Struct, json

from judge.core.diagnostics import BadInput, Diagnostic, Refusal, as_refusal
from judge.core.documents import Document
from judge.core.limits import MIB
from judge.core.problem import Problem
from judge.statements.losses import losses_in
from judge.statements.normalising import with_targets
from judge.statements.pandoc_tree import CLASSES, Node, node, sample_mark
from judge.statements.parsing import Parsed, parse
from judge.statements.prose import text_of_html
from judge.statements.samples import Sample, interleaved
from judge.statements.source import DocumentText, found_pictures, read_document
from judge.statements.tools import DOCUMENT_LIMITS, Tools, open_tools
from judge.statements.typesetting import typeset

CACHED_DOCUMENTS = 128
MAX_BYTES = DOCUMENT_LIMITS.output
MAX_EMBEDDED_BYTES = 4 * MIB

Value = TypeVar("Value")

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
_ATTRIBUTES["ol"] = {"start", "type"}
_ATTRIBUTES |= {"li": {"id"}, "a": {"href", "id"}}  # for footnotes
_CODE_CLASSES = {
    *("c", "cpp", "c++", "csharp", "go", "haskell", "java", "javascript", "js", "kotlin"),
    *("pascal", "php", "py", "python", "ruby", "rust"),
}
"""A block in one of these languages is code, which may wrap. Any other may be a drawing."""


_ONE_PICTURE = '#set page(width: auto, height: auto, margin: 0pt)\n#image("picture")'


class _Parsed(Struct, frozen=True):
    """A parsed document as it is cached. It is kept as JSON, which is far smaller."""

    whole: bytes
    pictures: tuple[str, ...]


class _Page(Struct, frozen=True):
    """A rendered document."""

    parts: tuple[str, ...]
    """Pieces of HTML, alternating with the marks that place samples."""
    pictures: frozenset[Path] = frozenset()
    folder: str = "\0"
    """The placeholder in the HTML for the address of the problem's folder."""
    losses: tuple[Diagnostic, ...] = ()
    is_right_to_left: bool = False


def with_samples(
    problem: Problem, document: Document, files_url: str, samples: Sequence[Sample]
) -> list[str | Sample]:
    """The document as pieces of HTML, without its title, and with each sample in its place.

    `files_url` is the address of the problem's folder, with a final slash. A document that cannot
    be converted gives a paragraph that says why, and a PDF gives only the samples.
    """
    page = _page(problem, document)
    return interleaved([p.replace(page.folder, escape(files_url)) for p in page.parts], samples)


def pictures_of(problem: Problem, document: Document) -> set[Path]:
    """Exactly the files that the document's HTML refers to. Each is under the problem's folder."""
    return set(_page(problem, document).pictures)


def losses_on_page(problem: Problem, document: Document) -> tuple[Diagnostic, ...]:
    """Warnings about what the HTML lacks. They quote the source, so they are only for the jury."""
    return _page(problem, document).losses


def is_right_to_left(problem: Problem, document: Document) -> bool:
    return _page(problem, document).is_right_to_left


def _page(problem: Problem, document: Document) -> _Page:
    if document.is_pdf:
        return _Page(())
    try:
        source = read_document(problem, document)
        pictures = found_pictures(problem, document, _parsing(source).result().pictures)
        changes = tuple(path.stat().st_mtime_ns for path in pictures.values())
        return _rendering(source, problem.files.folder, tuple(pictures.items()), changes).result()
    except (Refusal, OSError) as failure:
        first = as_refusal(failure).diagnostics[0]
        cause = escape("; ".join(filter(None, (first.message, first.fix))))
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
def _parsing(source: DocumentText) -> _Once[_Parsed]:
    def work() -> _Parsed:
        with open_tools() as tools:
            parsed = parse(source, tools)
        return _Parsed(json.encode(parsed), parsed.pictures)

    return _Once(work)


@lru_cache(CACHED_DOCUMENTS)
def _rendering(
    source: DocumentText,
    home: Path,
    pictures: tuple[tuple[str, Path], ...],
    changes: tuple[int, ...],
) -> _Once[_Page]:
    """Cached rendering. `changes` has the pictures' modification times, as PDFs are embedded."""
    return _Once(lambda: _render(source, home, dict(pictures)))


def _render(source: DocumentText, home: Path, pictures: dict[str, Path]) -> _Page:
    parsed = json.decode(_parsing(source).result().whole, type=Parsed)
    folder, cut = secrets.token_hex(), secrets.token_hex()
    addresses = {name: folder + quote(bytes(p.relative_to(home))) for name, p in pictures.items()}
    files = {addresses[name]: path for name, path in pictures.items()}

    def for_browser(one: Node) -> list[Node]:
        if mark := sample_mark(one):
            return [node("RawBlock", ["html", f"{cut}{mark}{cut}"])]
        if one["t"] == "Image" and _is_pdf(path := files[one["c"][2][0]]) and path not in embedded:
            return [node("Link", [one["c"][0], [node("Str", "A picture (PDF)")], one["c"][2]])]
        return [one]

    with open_tools() as tools:
        embedded = _embedded_pdfs(tools, filter(_is_pdf, pictures.values()))
        tree = with_targets(parsed.tree, addresses).rewritten(for_browser)
        printed = tools.pandoc(tree.as_json(), "json", "html", "--mathml", "--no-highlight")
    parts = printed.output.decode().split(cut)
    parts[::2] = [_sanitised(part, files) for part in parts[::2]]
    losses = losses_in(source, parsed, pictures, text_of_html(" ".join(parts[::2])), printed.log)
    html = cut.join(parts)
    for address, path in files.items():
        link = f'src="{address}"'
        if path in embedded and len(html) + html.count(link) * len(embedded[path]) < MAX_BYTES:
            html = html.replace(link, f'src="{embedded[path]}"')
    used = frozenset(path for address, path in files.items() if f'="{address}"' in html)
    return _Page(tuple(html.split(cut)), used, folder, tuple(losses), parsed.tree.is_right_to_left)


def _sanitised(html: str, pictures: Container[str]) -> str:
    """The HTML with only harmless tags, and only the pictures that have these addresses."""
    html = html.replace("<embed ", "<img ")  # pandoc's tag for a PDF, which is made an SVG
    # The pages allow no style attribute, which is where pandoc puts these.
    html = re.sub(r'(<t[dh] [^<>]*?)style="text-align: (\w+);?"', r'\1align="\2"', html)
    html = re.sub(r'(<img [^<>]*?)style="width:([\d.]+%)[^"]*"', r'\1width="\2"', html)

    def checked(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "id":
            return value if re.fullmatch(r"fn(ref)?\d+", value) else None
        return None if attribute == "src" and value not in pictures else value

    return nh3.clean(
        html,
        tags=nh3.ALLOWED_TAGS | _MATH_TAGS,
        clean_content_tags={"script", "style", "annotation"},
        attributes=_ATTRIBUTES,
        allowed_classes={"div": set(CLASSES), "pre": _CODE_CLASSES},
        attribute_filter=checked,
        url_schemes={"http", "https", "mailto"},
    )


def _embedded_pdfs(tools: Tools, paths: Iterable[Path]) -> dict[Path, str]:
    """Each PDF picture as an SVG `data:` address, until the document's time or size runs out."""
    addresses, room = {}, MAX_EMBEDDED_BYTES
    deadline = time.monotonic() + DOCUMENT_LIMITS.wall_time
    for path in dict.fromkeys(paths):
        with suppress(BadInput, OSError):
            if time.monotonic() < deadline and path.stat().st_size <= room:
                shutil.copyfile(path, tools.folder / "picture")
                svg = typeset(tools, _ONE_PICTURE, "svg", DOCUMENT_LIMITS).content
                if len(svg) <= room:
                    addresses[path] = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
                    room -= len(svg)
    return addresses


def _is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"
