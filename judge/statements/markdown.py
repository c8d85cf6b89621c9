"""Preparing Markdown for pandoc: telling formulas from prices, and keeping each formula whole.

CommonMark finds lists and tables before it finds formulas, so it would cut one at a `|`, or at a
line that starts with `-`. Such characters are swapped for stand-ins while pandoc parses, and are
swapped back afterwards. A wrong guess here therefore never changes the text of a block of code.
"""

import re

READER = "commonmark+tex_math_dollars+pipe_tables+footnotes+strikeout"

_HIDDEN = "$|\n "
_STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3"  # Unicode keeps these for a program's own use
_HIDE = str.maketrans(_HIDDEN, _STAND_INS)
_SAME_PARAGRAPH = r"\n(?![ \t>]*\n)"
_TOKEN = re.compile(
    rf"""
      ^[ \t>]*(?P<fence>`{{3,}}+(?!.*`)|~{{3,}}+) (?s:.*?) (?:^[ \t>]*(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`{{1,8}}+)(?!`) (?:.|{_SAME_PARAGRAPH}){{1,1000}}? (?<!`)(?P=ticks)(?!`)
    | \\.
    | \$\$ (?P<display>(?:\\(?s:.)|[^\\$`]){{1,10000}}+) \$\$
    | \$ (?P<inline>(?:\\.|[^\\$`\n]|{_SAME_PARAGRAPH}){{1,2000}}+) \$(?!\d)
    | (?P<dollar>\$)
    """,
    re.VERBOSE | re.MULTILINE,
)


def protected(text: str) -> str:
    """The text with stand-ins for the dollar signs that are money, and within each formula."""
    text = re.sub(f"[{_STAND_INS}]", "\ufffd", text)
    parts, position = [], 0
    while match := _TOKEN.search(text, position):
        parts.append(text[position : match.start()])
        position = match.end()
        if match["display"]:
            parts.append(f"$${_hidden(match['display'])}$$")
        elif match["inline"] and _is_formula(match["inline"]):
            parts.append(f"${_hidden(match['inline'])}$")
        elif match["inline"] or match["dollar"]:
            parts.append("$".translate(_HIDE))
            position = match.start() + 1
        else:
            parts.append(match[0])
    return "".join([*parts, text[position:]])


def restored(json: str) -> str:
    """pandoc's JSON, with the characters back in the place of their stand-ins."""
    return json.translate(dict(zip(map(ord, _STAND_INS), ("$", "|", "\\n", " "), strict=True)))


def _is_formula(content: str) -> bool:
    """Whether text between two dollar signs is a formula, as it is not in `$5 or $x$`."""
    if content[-1].isspace() and not content[0].isspace():
        return not content[0].isdigit() or bool(re.search(r"[\\^_=<>]", content))
    return not content.isspace()


def _hidden(formula: str) -> str:
    return re.sub(r"\n(> ?)+(?![=\d ])", "\n", formula).translate(_HIDE)
