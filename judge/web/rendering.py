"""A submission's source as HTML."""

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.util import ClassNotFound

from judge.core.limits import KIB
from judge.core.wording import printable

MAX_HIGHLIGHTED_BYTES = 64 * KIB


def highlighted(source: bytes, filename: str) -> Markup:
    try:
        is_short = len(source) <= MAX_HIGHLIGHTED_BYTES
        lexer = get_lexer_for_filename(filename if is_short else "", stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    text = printable(source.replace(b"\r\n", b"\n"))
    return Markup(highlight(text, lexer, HtmlFormatter(linenos="inline", cssclass="source")))
