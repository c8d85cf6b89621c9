"""Preparing Markdown for pandoc, where CommonMark's rules would lose or garble a statement's text.

Characters that CommonMark would misread are swapped for stand-ins while pandoc parses, and swapped
back afterwards. So a wrong guess here never changes the text of a block of code.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence

_HIDDEN = "$|\n <*\\_{}"
_STAND_INS = "".join(map(chr, range(0xFDD0, 0xFDD0 + len(_HIDDEN))))
"""Unicode keeps these characters for a program's own use."""
_HIDE = str.maketrans(_HIDDEN, _STAND_INS)
_LESS_THAN = "<".translate(_HIDE)
_LETTER = "\N{HANGUL CHOSEONG FILLER}"
"""Stands for nothing, but counts as a letter."""
_START, _END = "\ufdee", "\ufdef"
"""These go just inside the dollar signs that are added around a formula with other delimiters."""

_TEXT_IN_FORMULA = r"\\(?:text\w*|mbox)\{[^{}`\n]{0,500}\}"
"""The one place where a formula can have dollar signs."""
VARIABLE = r"(?:[^<\n]|<(?!/?[a-z]+>)){1,2000}+"
"""The content of a `<var>` that has no tags in it. AtCoder writes its formulas like this."""
_SAME_PARAGRAPH = r"\n(?![ \t>]*\n)"
_VALUE = r"""(?:"[^"]{0,9999}"|'[^']{0,9999}'|[^\s"'=<>`]++)"""
_ATTRIBUTE = rf"\s++([a-zA-Z_:][\w.:-]*+)(\s*=\s*{_VALUE})?"
_TOKEN = re.compile(
    rf"""
      ^[ \t>]*(?P<fence>`{{3,}}+(?!.*`)|~{{3,}}+) (?s:.*?) (?:^[ \t>]*(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`{{1,8}}+)(?!`) (?:.|{_SAME_PARAGRAPH}){{1,1000}}? (?<!`)(?P=ticks)(?!`)
    | \\\( (?P<round>(?:\\[^()]|[^\\`\n]|{_SAME_PARAGRAPH}){{1,2000}}+) \\\)
    | \\\[ (?P<square>(?:\\[^\[\]]|[^\\`]){{1,10000}}+) \\\]
    | \\begin\{{(?P<environment>(?:align|gather|equation|eqnarray|multline)\*?)\}}
        (?:\\(?!begin\{{(?P=environment)\}})|[^\\`]){{1,10000}}? \\end\{{(?P=environment)\}}
    | (?<=<var>)(?P<variable>{VARIABLE})(?=</var>)
    | (?P<quoted> (?<=")(?:\*++|\\)(?=") | (?<=')(?:\*++|\\)(?=')
                | (?<=“)\*++(?=”) | (?<=\()\*++(?=\)) )
    | \\.
    | (?P<dollars>\${{6}}|\${{3}}) (?:\\(?s:.)|[^\\$`]){{1,10000}}+ (?P=dollars)
    | \$\$ (?P<display>(?:{_TEXT_IN_FORMULA}|\\(?s:.)|[^\\$`]){{1,10000}}+) \$\$
    | \$ (?P<inline>(?:{_TEXT_IN_FORMULA}|\\.|[^\\$`\n]|{_SAME_PARAGRAPH}){{1,2000}}+)
        \$(?!\d|\$\$)
    | (?P<dollar>\$)
    | (?P<unseen> <!-- (?s:.*?) -->
                | <(?P<program>script|style)\b[^<>]*> (?s:.*?) </(?P=program)>
                | <!(?i:doctype)\ html> )
    | (?<=\]\()<[^<>\n]*> | (?<=\]:\ )<[^<>\n]*>
    | <(?:[a-zA-Z][\w+.-]{{1,31}}://|mailto:|[\w.+-]+@)[^\s<>]*>
    | <(?P<closes>/)?(?P<tag>[a-zA-Z][a-zA-Z0-9]*+)(?P<attributes>(?:{_ATTRIBUTE}){{0,50}}+)\s*/?>
    | (?P<less><)
    | (?<![a-zA-Z0-9)\]*])(?P<stars>\*\*?)[a-zA-Z0-9]++(?P=stars)(?=[a-zA-Z0-9])  # as in *i*th
    | (?<=[a-zA-Z0-9)\]])(?P<times>\*(?=[a-zA-Z0-9(])|\*\*(?=\d)|(?<=\d)\*\*(?=[a-z]))
    | (?P<emphasis>\*++|~~)
    """,
    re.VERBOSE | re.MULTILINE,
)

_ELEMENTS = frozenset(
    """
    a abbr acronym address area article aside audio b bdi bdo big blockquote body br button
    caption center cite code col colgroup data dd del details dfn div dl dt em embed figcaption
    figure font footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html i img input ins kbd label
    li link main map mark math meta nav object ol option p picture pre q rp rt rtc ruby s samp
    script section select small source span strike strong style sub summary sup svg table tbody td
    textarea tfoot th thead time tr tt u ul var video wbr
    """.split()  # noqa: SIM905
)
_EMPTY_ELEMENTS = {"br", "hr", "wbr"}
_UNSEEN_ENDS = {"<!--": "-->", "<script": "</script>", "<style": "</style>"}
_PARENTS = {
    **dict.fromkeys(("tr", "td", "th", "thead", "tbody"), ("table",)),
    **dict.fromkeys(("dt", "dd"), ("dl",)),
    "li": ("ul", "ol"),
    "col": ("colgroup",),
}
"""The elements that need no end tag inside one of these."""
_BLOCKS = {"p", "div", "center"}
_CONTENT = re.compile(r"""\n?(?:[^\W_a-z]|[$\\]|<.*(?:</|=["']))""")
"""A block with no end tag counts as HTML only before this: a sentence, a formula, or more HTML."""
_FLAGS = {"open", "reversed", "nowrap", "noshade", "compact", "border", "hidden", "controls"}
"""The attributes that are written without a value."""


def with_stand_ins(text: str) -> str:
    """The Markdown with stand-ins, and with every formula between dollar signs.

    CommonMark finds lists and tables before formulas, so it would cut a formula at a `|`, or at a
    line that starts with `-`. It would take prices for a formula, `vector<int>` for a tag, and the
    3 in `2*3*4` for italics.
    """
    text = _with_unclosed_hidden(re.sub(f"[{_STAND_INS}{_LETTER}{_START}{_END}]", "\ufffd", text))
    tokens = list(_tokens(text))
    tags, parts, position = _html_tags(tokens), [], 0
    for token in tokens:
        parts += [text[position : token.start()], token[0] if token in tags else _protected(token)]
        position = token.end()
    return "".join([*parts, text[position:]])


def without_stand_ins(tree: str) -> str:
    """pandoc's JSON, with each stand-in swapped back."""
    dollar, backslash = "$".translate(_HIDE), "\\".translate(_HIDE)
    delimiter = rf"(?:{backslash}[][()]|{dollar * 6}|{dollar * 3})?"
    # In code, the dollar signs that were added must go. In a formula, its own delimiters must.
    added, own = rf"\$\$?{_START}|{_END}\$\$?", rf"{_START}{delimiter}|{delimiter}{_END}(?!\$)"
    meanings = {ord(one.translate(_HIDE)): json.dumps(one)[1:-1] for one in _HIDDEN}
    return re.sub(f"{added}|{own}|{_LETTER}", "", tree).translate(meanings)


def as_html(raw: str) -> str:
    """A piece of HTML from the Markdown reader, in which text and formulas cannot pass for tags."""

    def converted(match: re.Match[str]) -> str:
        if not match["formula"]:
            return match[0].replace(_LESS_THAN, "&lt;")
        return formula_as_tag(match["formula"], is_display=match["dollars"] == "$$")

    formula = r"(?P<dollars>\$\$?)(?P<formula>[^$<]+)(?P=dollars)"
    return re.sub(rf"(?s)<(pre|code)\b.*?(?:</\1>|\Z)|\\\$|{formula}|{_LESS_THAN}", converted, raw)


def formula_as_tag(formula: str, *, is_display: bool) -> str:
    """A formula in the form that pandoc's HTML reader gives back unchanged."""
    return f'<script type="math/tex{"; mode=display" if is_display else ""}">{formula}</script>'


def markup_in(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each HTML tag, comment and script, none of which is text."""
    tokens = list(_tokens(_with_unclosed_hidden(text)))
    tags = _html_tags(tokens)
    return (token.span() for token in tokens if token["unseen"] or token in tags)


def _with_unclosed_hidden(text: str) -> str:
    """The text with a stand-in at the start of each comment, script or style that never ends.

    A search for the end of each of those would take quadratic time.
    """
    for start, end in _UNSEEN_ENDS.items():
        head, last_end, tail = text.rpartition(end)
        text = head + last_end + tail.replace(start, start.translate(_HIDE))
    return text


def _tokens(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while token := _TOKEN.search(text, position):
        if _is_false_formula(token):  # only its first character or two mean what they seem to
            token = _TOKEN.match(text, token.start(), token.start() + 2) or token
        yield token
        position = token.end()


def _is_false_formula(token: re.Match[str]) -> bool:
    """Whether the delimiters are only text, as in `$5 or $x$`, `a\\[i\\]` and `\\(see above\\)`."""
    if content := token["inline"]:
        if content[-1].isspace() and not content[0].isspace():
            return content[0].isdigit() and not re.search(r"[\\^_=<>]", content)
        return content.isspace()
    if content := token["round"]:
        return bool(re.search(r"[^\W\d]{3} +\w|\w +[^\W\d]{3}", content)) and not _has_tex(content)
    if content := token["square"]:
        before, after = _neighbours(token, 80)
        is_alone = re.search(r"(^|\n)[ >]*\Z", before) and re.match(r"[ .,]*(\n|\Z)", after)
        return not is_alone and (before[-1:].isalnum() or not _has_tex(content))
    return False


def _has_tex(content: str) -> bool:
    return bool(re.search(r"\\[a-zA-Z]|[=^<>]|(?<!\\)_", content))


def _html_tags(tokens: Sequence[re.Match[str]]) -> set[re.Match[str]]:
    """The tokens that are meant as HTML, which `<city>`, `ADD <a> <b>` and `a<b and c>d` are not.

    A tag must be one of HTML's. It must also be closed, need no end tag, or have a value in quotes.
    """
    tags: set[re.Match[str]] = set()
    opened: dict[str, list[re.Match[str]]] = {}
    for token in tokens:
        name = (token["tag"] or "").lower()
        attributes = re.findall(_ATTRIBUTE, token["attributes"] or "")
        is_known = name in _ELEMENTS or (name and (opened.get("svg") or opened.get("math")))
        if not is_known or any(not value and n not in _FLAGS for n, value in attributes):
            continue
        if token["closes"]:
            if opened.get(name):
                tags |= {opened[name].pop(), token}
            continue
        opened.setdefault(name, []).append(token)
        before, after = _neighbours(token, 200)
        if (
            name in _EMPTY_ELEMENTS
            or (name == "img" and attributes)
            or any(value.endswith(("'", '"')) for _, value in attributes)
            or any(opened.get(parent) for parent in _PARENTS.get(name, ()))
            or (name in _BLOCKS and before[-1:] in ("", "\n") and _CONTENT.match(after))
        ):
            tags.add(token)
    return tags


def _protected(token: re.Match[str]) -> str:
    """What pandoc is given in place of a token that is not HTML."""
    if token["display"]:
        return f"$${_hidden(token['display'])}$$"
    if token["inline"]:
        return f"${_hidden(token['inline'])}$"
    if token["round"] or token["square"] or token["dollars"] or token["environment"]:
        dollars = "$" if token["round"] or token["dollars"] == "$$$" else "$$"
        return f"{dollars}{_START}{_hidden(token[0])}{_END}{dollars}{_LETTER}"
    if token["tag"]:
        return _LESS_THAN + token[0][1:]
    if token.lastgroup in ("dollar", "less", "times", "quoted", "variable"):
        return token[0].translate(_HIDE)
    return _able_to_flank(token) if token["emphasis"] else token[0]


def _hidden(formula: str) -> str:
    return re.sub(r"\n(> ?)+(?![=\d ])", "\n", formula).translate(_HIDE)


def _able_to_flank(token: re.Match[str]) -> str:
    """Asterisks that work between punctuation and a letter in Chinese, Japanese and Korean.

    CommonMark wants a space there, which those languages do not write.
    """
    before, after = _neighbours(token, 1)
    if not any(unicodedata.east_asian_width(one) in "WF" for one in before + after):
        return token[0]
    if before.isalnum() and after.strip() and not after.isalnum():
        return token[0] + _LETTER
    if after.isalnum() and before.strip() and not before.isalnum():
        return _LETTER + token[0]
    return token[0]


def _neighbours(token: re.Match[str], count: int) -> tuple[str, str]:
    """This many characters from before the token, and from after it."""
    text, (start, end) = token.string, token.span()
    return text[max(start - count, 0) : start], text[end : end + count]
