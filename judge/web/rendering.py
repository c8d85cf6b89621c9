"""Statements and sources as HTML, from which nothing can run or be fetched."""

import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.util import ClassNotFound

from judge.core.limits import KIB, MIB
from judge.core.wording import printable, size
from judge.languages.folders import substituted
from judge.parsing.text import normalised

MAX_DOCUMENT_BYTES = MIB
MAX_FORMULA_CHARACTERS = 4 * KIB
MAX_HIGHLIGHTED_BYTES = 64 * KIB

_MATH_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mfrac", "msqrt", "mroot"),
    *("mtable", "mtr", "mtd"),
}
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "width"),
    *("linethickness", "lspace", "rspace", "minsize", "maxsize", "columnalign", "scriptlevel"),
}


def document(path: Path, files_at: str, constants: Mapping[str, str]) -> Markup:
    """A Markdown file with mathematics as sanitised HTML, without its own title.

    `files_at` is the address of the file's folder, which relative links are resolved against.
    """
    with path.open("rb") as file:
        data = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        return Markup("<p>This is over the limit of {}.</p>").format(size(MAX_DOCUMENT_BYTES))
    try:
        data = substituted(normalised(data), constants)
    except UnicodeError:
        return Markup("<p>This is not in the encoding that it announces.</p>")

    def address(tag: str, attribute: str, value: str) -> str | None:
        if attribute not in ("src", "href") or value.startswith("#"):
            return value
        if re.match(r"\s*([a-zA-Z][\w+.-]*:|[/\\])", value):
            return value if attribute == "href" else None
        return files_at + value

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    markdown.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula)
    html = markdown.render(re.sub(r"\A\s*# .*", "", data.decode(errors="replace")))
    return Markup(
        nh3.clean(
            html,
            tags=nh3.ALLOWED_TAGS | _MATH_TAGS,
            attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
            attribute_filter=address,
            url_schemes={"http", "https", "mailto"},
        )
    )


def _formula(latex: str, options: Mapping[str, Any]) -> str:
    try:
        if len(latex) <= MAX_FORMULA_CHARACTERS:
            return str(convert(latex, display="block" if options["display_mode"] else "inline"))
    except Exception:  # it has no common error for LaTeX that it does not understand
        pass
    return f"<code>{escape(latex)}</code>"


def highlighted(source: bytes, filename: str) -> Markup:
    try:
        is_short = len(source) <= MAX_HIGHLIGHTED_BYTES
        lexer = get_lexer_for_filename(filename if is_short else "", stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    text = printable(source.replace(b"\r\n", b"\n"))
    return Markup(highlight(text, lexer, HtmlFormatter(linenos="inline", cssclass="source")))
