"""The part of a document's source that is meant to be read, as opposed to its markup.

This reads the source without pandoc, so that it can be compared with what pandoc made of it. Markup
is overwritten with blanks, and so each word stays where it is in the source.
"""

import html
import re

from judge.core.documents import Syntax
from judge.statements import markdown
from judge.statements.latex_syntax import (
    CMS_SOLUTION,
    GROUP,
    OPTION,
    POLYGON_EXAMPLES,
    VERBATIM,
)
from judge.statements.source import DocumentText, lines_in_language

_SETTINGS = {
    1: "label ref eqref pageref autoref cref Cref includegraphics includesvg input include href"
    " hyperlink hypertarget hspace vspace mspace phantom hphantom vphantom color textcolor colorbox"
    " cellcolor rowcolor pagestyle thispagestyle usepackage documentclass usetikzlibrary tikzset"
    " lstset captionsetup graphicspath cline cmidrule noalign parbox scalebox rotatebox raisebox"
    " constant illustration captionof lstinputlisting verbatiminput mintinline stepcounter"
    " newcounter selectlanguage foreignlanguage fontfamily linespread hyphenation index end column"
    " arabic alph Alph roman Roman symbol problemname title tutorial verbatim lstlisting",
    2: "setlength addtolength setcounter addtocounter multicolumn multirow resizebox fcolorbox rule"
    " fontsize illustration newtheorem createsection createsectionwithdescr inputminted OISubtask"
    " IIOTsubtask",
    3: "definecolor ifthenelse",
}
_SETTING_COUNTS = {name: count for count, names in _SETTINGS.items() for name in names.split()}
"""How many of a command's first arguments are not text, like the address in `\\href`."""
_ENVIRONMENT_SETTINGS = {
    **dict.fromkeys(("tabular", "longtable", "array", "minipage", "subfigure", "column"), 1),
    **dict.fromkeys(("multicols", "alignat", "otherlanguage", "spacing", "tutorial"), 1),
    **dict.fromkeys(("tabularx", "tabulary", "tabular*", "wrapfigure", "wraptable", "list"), 2),
    "problem": 8,
}
_WITH_TEXT_AS_OPTION = ("item", "subfloat", "left", "right", "big", "Big", "in", "sqrt")
_NAMED_ENVIRONMENTS = ("theorem", "lemma", "definition", "remark", "proof")

_DEFINITION = re.compile(
    rf"""
      \\(?:(?:re)?new|provide|DeclareRobust|DeclareMath)(?:command|Command|Operator)\*?
        \s*\{{?\\(?P<name>[a-zA-Z@]+)\}}?(?:\s*\[(?P<count>\d)\])?(?P<default>\s*{OPTION})?
        \s*(?P<body>{GROUP})
    | \\[gex]?def\s*\\(?P<defined>[a-zA-Z@]+)(?P<parameters>[^{{}}]{{0,40}})(?P<meaning>{GROUP})
    | \\(?:re)?newenvironment\*?\s*\{{(?P<environment>\w+)\}}(?:\s*\[(?P<arguments>\d)\])?
        (?:\s*{OPTION})?(?P<ends>\s*{GROUP}\s*{GROUP})
    """,
    re.VERBOSE,
)
_UNSEEN = re.compile(
    r"(?s)\\begin\{(tikzpicture|comment)\}.*?(?:\\end\{\1\}|\Z)"
    r"|\\(?:end\{document\}|endinput\b).*"
    r"|\\newif\s*\\\w+"
    r"|\\(?:[a-z]*(?:skip|kern|indent|sep|width|height))\s*=?\s*-?[\d.]+ ?[a-z]{2}\b"
)
_CONDITIONAL = re.compile(r"(?s)\\if(?!f\b|thenelse).*?(?:(?P<end>\\fi\b)|\Z)")
_COMMAND = re.compile(r"\\begin\s*\{([\w*]+)\}|\\([a-zA-Z@]+)\*?(?:<[\d+.,() -]+>)?|\\\\\*?|\\.")
_ARGUMENT = re.compile(rf"[ %]*+\n?[ \t]*+({GROUP})|[ \t]*+{OPTION}|\\[a-zA-Z]+")

_MARKDOWN_MARKUP = re.compile(
    r"""
      (?:!\[(?:[^][]|\[[^][]*\])*+\]                         # a picture's description
        | (?<=\])(?=\([^()\n]{0,2000}?[/.:\#]))              # an address, unlike x+1 in f[i](x+1)
      (?:\((?:[^()\n]|\([^()\n]*\)){0,2000}+\))?             # the parentheses of either
    | (?<=\])\[[^][\n]*\] | \[\^[^][\s]+\]                   # the name of an address or a footnote
    | ^[ ]{0,3}\[[^]^\n][^]\n]*\]:\s*(?!\w+$)\S.*(?:\n\s+["'(].*)?  # a named address
    | ^[ \t>*+-]*(?:\d+[.)][ \t]+)*(?:(?:```|~~~).*)?        # a list's number; a code's language
    | \{\{\w+samples?\}\} | @\{[\w.-]+\} | &\#?\w+;
    """,
    re.VERBOSE | re.MULTILINE,
)
_HEADING_OF_SAMPLES = re.compile(r"(?m)^#.*+(?=\s*(?:\{\{\w+samples?\}\}|@\{example))")
"""Such a heading is not shown, because samples have their own."""
_HTML_MARKUP = re.compile(
    r"(?is)<!--.*?(?:-->|\Z)|<(script|style|head|annotation)\b.*?(?:</\1>|\Z)|<[a-z/!?][^<>]*>"
)


def prose_of(source: DocumentText) -> str:
    """The source with blanks in place of its markup. It has the same lines as the source."""
    text = source.text
    if source.syntax in (Syntax.LATEX, Syntax.POLYGON):
        if source.syntax is Syntax.POLYGON:
            text = CMS_SOLUTION.sub(_blanks, POLYGON_EXAMPLES.sub(_blanks, text))
        return _latex_prose(text)
    if source.syntax is Syntax.HTML:
        return without_commands(re.sub(r"&#?\w+;", _blanks, _HTML_MARKUP.sub(_blanks, text)))
    if source.syntax is Syntax.LIBRARY_CHECKER:
        text = "\n".join(line or "" for line in lines_in_language(source))
    text = _overwritten(text, list(markdown.markup_in(text)))
    text = _HEADING_OF_SAMPLES.sub(_blanks, text)
    return without_commands(_MARKDOWN_MARKUP.sub(_blanks, _DEFINITION.sub(_blanks, text)))


def text_of_html(markup: str) -> str:
    """What a page says outside its formulas."""
    markup = re.sub(r"(?s)<math\b.*?</math>", " ", markup)
    return html.unescape(_HTML_MARKUP.sub(" ", markup))


def without_commands(text: str, own: dict[str, set[int]] | None = None) -> str:
    """The text without its LaTeX commands, and without those of their arguments that are settings.

    `own` has the positions of the settings among the arguments of the document's own macros.
    """
    spans = []
    for command in _COMMAND.finditer(text):
        environment, name = command.groups()
        count = _ENVIRONMENT_SETTINGS.get(environment, 0) or _SETTING_COUNTS.get(name, 0)
        settings = (own or {}).get(environment or name, set(range(count)))
        spans.append(command.span())
        if name in _WITH_TEXT_AS_OPTION or environment in _NAMED_ENVIRONMENTS:
            continue
        if not (environment or name or command[0][1] == "\\"):
            continue
        if name and not settings and text.startswith(" [", command.end()):
            continue  # more likely text than an option
        position, index = command.end(), 0
        while argument := _ARGUMENT.match(text, position):
            is_option = argument[0].endswith("]")
            if not is_option and index > max(settings, default=-1):
                break
            if is_option or index in settings:
                spans.append(argument.span())
            position, index = argument.end(), index + (not is_option)
    return _overwritten(text, spans)


def _latex_prose(text: str) -> str:
    def code(match: re.Match[str]) -> str:
        """Code is text, but nothing in it may be taken for a command."""
        if match["comment"] or match["address"]:
            return _blanks(match)
        if match["environment"] is None:
            markup = rf"\A\\lstinline{OPTION}|\\\w*|[{{}}%]"
            return re.sub(markup, _blanks, match[0]) if match["mark"] else match[0]
        settings = rf"\A\\begin{GROUP}(?:{OPTION})?(?:(?<![\n ]){GROUP})?|\\end{GROUP}\Z"
        return re.sub(rf"{settings}|\\[a-zA-Z]*|[{{}}%]", _blanks, match[0])

    text = re.sub(rf"{VERBATIM.pattern}|\\.|(?P<comment>%.*)", code, text)
    own: dict[str, set[int]] = {}
    for definition in _DEFINITION.finditer(text):
        found = definition.groupdict("")
        shown = without_commands(found["body"] + found["meaning"] + found["ends"], own)
        count = int(found["count"] or found["arguments"] or found["parameters"].count("#"))
        numbers = range(2 if found["default"] else 1, count + 1)
        settings = {index for index, number in enumerate(numbers) if f"#{number}" not in shown}
        own[found["name"] + found["defined"] + found["environment"]] = settings
    text = _UNSEEN.sub(_blanks, _DEFINITION.sub(_blanks, text))
    text = _CONDITIONAL.sub(lambda match: _blanks(match) if match["end"] else match[0], text)
    text = re.sub(r"\\section\*?\{[^{}]*\}(?=\s*\\(next|remaining)sample)", _blanks, text)
    return without_commands(text, own)


def _blanks(match: re.Match[str]) -> str:
    return re.sub(r".", " ", match[0])


def _overwritten(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with blanks in each of the spans, which may overlap."""
    parts, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            parts += [text[position:start], re.sub(".", " ", text[max(start, position) : end])]
            position = end
    return "".join([*parts, text[position:]])
