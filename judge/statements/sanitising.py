"""Cleaning pandoc's HTML of all that could run, or be fetched from elsewhere."""

import re
from collections.abc import Container

import nh3

from judge.statements.tree import CLASSES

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


def sanitised(html: str, pictures: Container[str]) -> str:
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
        allowed_classes={"div": set(CLASSES)},
        attribute_filter=checked,
        url_schemes={"http", "https", "mailto"},
    )
