"""Simplifying LaTeX for pandoc, by defining the macros of ICPC, Polygon, CMS and Beamer."""

import re
from datetime import date
from itertools import count

from judge.core.documents import Syntax
from judge.statements.formulas import with_brackets
from judge.statements.latex_lists import with_labels
from judge.statements.latex_syntax import (
    BRACKETED_FORMULA,
    CMS_SOLUTION,
    GROUP,
    OPTION,
    POLYGON_EXAMPLES,
    VERBATIM,
    caption_in,
    without_comments,
)
from judge.statements.pandoc_tree import DRAWING, FLOATING, FORMAT, NEXT_SAMPLE, REMAINING_SAMPLES
from judge.statements.source import DocumentText, words_in

_SPECIAL = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}
_AS_TYPED = str.maketrans(
    _SPECIAL | {" ": "~", "\t": "~", "-": "-{}", "'": r"\textquotesingle{}", "`": r"\`{}"}
)

_POLYGON_SECTIONS = {
    "input": ("InputFile", "inputfile"),
    "output": ("OutputFile", "outputfile"),
    "interaction": ("Interaction",),
    "notes": ("Note", "Notes", "note", "Explanation", "Explanations"),
    "scoring": ("Scoring",),
    "constraints": ("Constraints",),
    "subtasks": ("Subtasks",),
    "specification": ("Specification",),
    "implementation": ("Implementation",),
    "illustration": ("Illustration",),
    "grader": ("SampleGrader",),
    "editorial": ("Solution",),
}

_COMMANDS = {
    "problemname": r"[1]{\title{#1}}",
    "illustration": rf"[3]{{\begin{{{FLOATING}}}\begin{{figure}}"
    rf"\includegraphics[width=#1\textwidth]{{#2}}\caption{{#3}}\end{{figure}}\end{{{FLOATING}}}}}",
    "t": r"[1]{\texttt{#1}}",
    **dict.fromkeys(("fbox", "centerline", "numprint"), "[1]{#1}"),
    **dict.fromkeys(("scalebox", "rotatebox", "raisebox"), "[2]{#2}"),
    **dict.fromkeys(("resizebox", "fcolorbox"), "[3]{#3}"),
    **dict.fromkeys(("marginpar", "footnotetext"), r"[1]{\footnote{#1}}"),
    "captionof": r"[2]{\par #2\par}",
    "subfloat": r"[2][]{#2 #1}",
    **dict.fromkeys(("No", "textnumero"), "{№}"),
    "textbar": "{|}",
    "textunderscore": r"{\_}",
    "textvisiblespace": "{\N{OPEN BOX}}",
    **dict.fromkeys(("only", "uncover", "visible"), "[1]{#1}"),
    "frametitle": r"[1]{\section*{#1}}",
    "texttrademark": "{™}",
    "textendash": "{--}",
    "textemdash": "{---}",
    "texttimes": "{\N{MULTIPLICATION SIGN}}",
    "textpm": "{±}",
    "nicefrac": "[2]{{#1}/{#2}}",
}
_ENVIRONMENTS = {
    "wrapfigure": rf"[3][]{{\begin{{{FLOATING}}}\begin{{figure}}}}"
    rf"{{\end{{figure}}\end{{{FLOATING}}}}}",
    "block": r"[1]{\subsection*{#1}}{}",
    "abstract": r"{\begin{quote}}{\end{quote}}",
    "column": "[2][]{}{}",
    "columns": "[1][]{}{}",
    "multicols": "[1]{}{}",
}
_POLYGON_ENVIRONMENTS = {
    "problem": r"[1]{\title{#1}}{}",
    "tutorial": "[1]{}{}",
    **dict.fromkeys(("warning", "danger"), r"{\begin{quote}}{\end{quote}}"),
    "signatures": r"{\begin{tabular}{ll}}{\end{tabular}}",
}
_ORDINALS = ("One", "Two", "Three", "Four", "Five", "Six")

_WITHOUT_TEXT = (
    "noindent|indent|centering|raggedleft|raggedright|smallskip|medskip|bigskip|vfill|strut"
    "|selectfont|pause|onslide|tiny|scriptsize|footnotesize|small|normalsize|large|Large|LARGE"
    "|huge|Huge|newpage|clearpage"
)
_LENGTH = r"[\d. -]*(?:[a-z]{2}|\\[a-z]+) *"
_REWRITINGS = (
    # pandoc would take what follows one of these for its argument, and drop it.
    (rf"(?<!command)(?<!command\{{)(?<!\\def)\\(?:{_WITHOUT_TEXT})(?![a-zA-Z])", "{}"),
    (rf"\\vspace\*?{GROUP}(?=\s*\{{)", ""),
    (rf"\\(?:cline|cmidrule)(?:\(\w*\))?{GROUP}", ""),
    (r"\\ttfamily\b", r"\\tt"),
    # It would also drop text in brackets after one of these, which only a length can follow.
    (rf"(\\(?:\\|par|hline|(?:top|mid|bottom)rule))(?=\s*\[(?!{_LENGTH}\]))", r"\1{}"),
    (rf"\\(?:make|frame)box(?:{OPTION}){{0,2}}(?=\{{)", r"\\mbox"),
    (rf"\\begin\{{frame\}}(?:{OPTION})?({GROUP})", r"\\begin{frame}\\frametitle\1"),
)
_TEXT_SPACES = re.compile(
    r"(?s)\$\$.{1,10000}?\$\$|\$(?:\\.|[^\\$]){1,10000}+\$"
    rf"|{BRACKETED_FORMULA}"
    r"|\\begin\{(equation|align|gather|eqnarray|multline|displaymath|math)\*?\}.*?(?:\\end\{\1|\Z)"
    r"|(?P<space>\\(?:[;:>]|(?:q?quad|enspace|hfill)\b|hspace\*?\{(?!-)[^{}]*\}))|\\."
)
"""A space between words, which pandoc would drop. Formulas are matched in order to skip them."""
_OVERLAY = re.compile(
    r"(\\(?:item|only|onslide|uncover|visible|includegraphics|begin\{\w+\}))"
    r"(?:<[\d+.,() -]{1,20}>|\[<[\d+.,() -]{1,20}>\])"
)
"""A command with a Beamer overlay specification, such as `<2->`."""


def escaped(text: str) -> str:
    """Plain text as LaTeX."""
    return text.translate(str.maketrans(_SPECIAL))


def with_constants(text: str, source: DocumentText) -> str:
    """The text with the values of `\\constant` and `\\timelimit`."""
    constants = dict(source.constants)
    if source.time_limit:
        text = re.sub(r"\\timelimit\b", f"{{{source.time_limit:g}}}", text)
    return re.sub(r"\\constant\{([\w.]+)\}", lambda m: constants.get(m[1], m[0]), text)


def as_plain_latex(source: DocumentText) -> str:
    """The source with definitions of its macros, which are put on its first line.

    The line numbers in pandoc's messages then hold for the file.
    """
    kept: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        kept.append(_readable_code(match))
        return f"\0{len(kept) - 1}" + "\n" * match[0].count("\n") + "\0"

    text = VERBATIM.sub(set_aside, without_comments(source.text.replace("\0", "")))
    text = re.sub(r"\0(\d+)(?:%?\n)*\0", lambda m: kept[int(m[1])], _rewritten(text, source))
    return _definitions(source) + re.sub(r"\\(begin|end)\{verbatim\*\}", r"\\\1{verbatim}", text)


def _readable_code(match: re.Match[str]) -> str:
    """A piece of verbatim text, rewritten if pandoc would misread it or drop a part."""
    if match["environment"] == "alltt":
        return _alltt(match["lines"])
    if match["environment"] == "lstlisting":
        return caption_in(match["lines"]) + match[0]
    # Inside another command's argument, pandoc acts on these characters even in a `\verb`.
    if match["code"] and re.search("[%#{}]", match["mark"] + match["code"]):
        code = match["code"].translate(_AS_TYPED)
        return r"\texttt{" + re.sub("(?<!~)~(?!~)", " ", code) + "}"  # a lone space may break
    return match[0]


def _alltt(lines: str) -> str:
    """The content of `alltt`, in which blanks count, and only `\\`, `{` and `}` are special."""
    if not re.search(r"[\\{}]", lines):
        return rf"\begin{{verbatim}}{lines}\end{{verbatim}}"

    def typed(match: re.Match[str]) -> str:
        return match["markup"] or match[0].translate(_AS_TYPED)

    rows = [
        r"\texttt{" + (re.sub(r"(?P<markup>\\\(.*?\\\)|\\.)|[^\\{}]+", typed, row) or "~") + "}"
        for row in lines.strip("\n").split("\n")
    ]
    body = "\\\\\n".join(rows)
    return f"\\begin{{{FORMAT}}}\n{body}\n\\end{{{FORMAT}}}"


def _definitions(source: DocumentText) -> str:
    words, name = words_in(source.language), " ".join(escaped(source.problem_name).split())
    commands = _COMMANDS | {
        "problemyamlname": f"{{{name}}}",
        "problemtitle": "{}",
        "today": f"{{{date.today()}}}",  # in its sandbox, pandoc's clock stands at 1970
        "nextsample": rf"{{\par {escaped(NEXT_SAMPLE)}\par}}",
        "remainingsamples": rf"{{\par {escaped(REMAINING_SAMPLES)}\par}}",
    }
    environments = _ENVIRONMENTS | {
        key.title(): rf"{{\section*{{{words[key]}}}}}{{\par}}"
        for key in ("input", "output", "interaction")
    }
    if source.syntax is Syntax.POLYGON:
        environments = _ENVIRONMENTS | _POLYGON_ENVIRONMENTS
        commands |= dict.fromkeys(("Example", "Examples", "example"), "{}")
        for key, names in _POLYGON_SECTIONS.items():
            commands |= dict.fromkeys(names, rf"{{\section*{{{words[key]}}}}}")
        for number, ordinal in enumerate(_ORDINALS, 1):
            commands[f"Subtask{ordinal}"] = rf"{{\section*{{{words['subtask']} {number}}}}}"
        commands |= {"Subtask": rf"[1]{{\section*{{{words['subtask']} #1}}}}", "Cpp": "{C++}"}
    own = set(re.findall(r"\\new(?:command|environment)\*?\{?\\?([a-zA-Z]+)", source.text))
    return "".join(
        [rf"\newcommand{{\{name}}}{body}" for name, body in commands.items() if name not in own]
        + [rf"\newenvironment{{{n}}}{body}" for n, body in environments.items() if n not in own]
    )


def _rewritten(text: str, source: DocumentText) -> str:
    """The text with the changes that macros cannot make, such as removing TikZ drawings."""

    def instead(replacement: str, match: re.Match[str]) -> str:
        return replacement + "%\n" * match[0].count("\n")

    text = with_brackets(with_constants(text, source))
    text = re.sub(
        r"(?s)\\begin\{tikzpicture\}.*?(\\end\{tikzpicture\}|\Z)",
        lambda match: instead(rf"\includegraphics{{{DRAWING}}}", match),
        text,
    )
    text = _OVERLAY.sub(r"\1", text)
    if source.syntax is Syntax.POLYGON:
        text = POLYGON_EXAMPLES.sub(lambda match: instead(r"\remainingsamples{}", match), text)
        text = CMS_SOLUTION.sub(lambda match: instead("", match), text)
        heading = rf"(\\begin\{{problem\}}\s*{GROUP})(?:\s*{GROUP}){{4}}(?:{GROUP})*"
        text = re.sub(heading, lambda match: instead(match[1], match), text)
        text = _with_cms_sections(text, words_in(source.language))
    text = with_labels(text)
    for pattern, replacement in _REWRITINGS:
        text = re.sub(pattern, replacement, text)
    text = re.sub(rf"\\(?:makecell|thead|shortstack)(?:{OPTION})?({GROUP})", _stacked, text)
    return _TEXT_SPACES.sub(lambda match: "{ }" if match["space"] else match[0], text)


def _stacked(match: re.Match[str]) -> str:
    """Lines within one cell of a table, where `\\\\` would end the row."""
    return match[1].replace("\\\\", r"\newline ")


def _with_cms_sections(text: str, words: dict[str, str]) -> str:
    """The text with the sections that it declares for the CMS booklet, and its subtasks counted."""
    numbers = count(1)

    def section(match: re.Match[str]) -> str:
        has_argument, name, title = match.groups()
        arguments, rest = ("[1]", " #1") if has_argument else ("", "")
        return rf"\renewcommand{{{name}}}{arguments}{{\section*{{{title}{rest}}}}}"

    def subtask(match: re.Match[str]) -> str:
        name = f"{words['subtask']} {next(numbers)}"
        if not match[1]:
            return rf"\textbf{{{name}}}:"
        name += f" ({words['points']}: {match[2]})"
        return rf"\section*{{{name}}}" if "Score" in match[1] else rf"\par\textbf{{{name}}}{{ }}"

    text = re.sub(
        rf"\\createsection(withdescr)?\s*\{{?(\\[a-zA-Z]+)\}}?\s*({GROUP})", section, text
    )
    if re.search(r"command\*?\{?\\(subtask|SubtaskWithScore|OISubtask|IIOTsubtask)\b", text):
        return text
    scored = rf"\\(SubtaskWithScore|OISubtask|IIOTsubtask)({GROUP})(?:\{{\d\}})?"
    return re.sub(rf"{scored}|\\subtask\b", subtask, text)
