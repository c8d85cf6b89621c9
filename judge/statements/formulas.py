"""Rewriting formulas that are written for MathJax or LaTeX in the way that pandoc knows."""

import re

from judge.core.diagnostics import BadInput
from judge.statements.latex_syntax import GROUP

MAX_FORMULA_CHARACTERS = 10_000
MAX_MACRO_CHARACTERS = 2_000

_OLD_FONTS = {"rm": "mathrm", "bf": "mathbf", "it": "mathit", "tt": "mathtt", "cal": "mathcal"}
_OLD_FONT = re.compile(rf"(?<!\\)\\({'|'.join(_OLD_FONTS)})\b\s*({GROUP}|(?:\\.|[^{{}}]|{GROUP})*)")
_SYNONYMS = {
    "textless": "<",
    "textgreater": ">",
    "textquotesingle": "'",
    "hdots": r"\ldots",
    "degree": r"^\circ",
    "cfrac": r"\dfrac",
    "lcm": r"\operatorname{lcm}",
    **dict.fromkeys(("textsc", "textnormal", "hbox"), r"\text"),
    **dict.fromkeys(("dbinom", "tbinom"), r"\binom"),
    **dict.fromkeys(("tiny", "scriptsize", "small", "normalsize", "large", "Large"), " "),
    "emph": r"\textit",
    "thinspace": r"\,",
    "medspace": r"\:",
    "thickspace": r"\;",
    "enspace": r"\;\:",
    **dict.fromkeys(("negthinspace", "negmedspace", "negthickspace"), r"\!"),
    **dict.fromkeys(("space", "nobreakspace", "\n"), r"\ "),
    "And": r"\mathbin{\&}",
    "hfill": r"\quad",
}
_REWRITINGS = (
    (r"(?<=\d)\{,\}(?=\d)", r"\\text{,}"),  # no space follows this comma
    (r"\\verb(\W)([^{}\\]*?)\1", r"\\texttt{\2}"),
    (r"\\tag\*?\{([^{}$]*)\}", r"\\qquad\\text{(\1)}"),
    (r"\\textcolor\{\w+\}", ""),
    (r"\{([^{}]{1,99})\\over\b([^{}]{1,99})\}", r"{\\frac{\1}{\2}}"),
    (r"\\begin\{vmatrix\}", r"\\left|\\begin{matrix}"),
    (r"\\end\{vmatrix\}", r"\\end{matrix}\\right|"),
    (r"\\begin\{Vmatrix\}", r"\\left\\|\\begin{matrix}"),
    (r"\\end\{Vmatrix\}", r"\\end{matrix}\\right\\|"),
)
_LENGTH = r"\s*(-?(?:\d{1,3}\.?\d*|\.\d+))\s*(em|ex|mu|pt|px|mm|cm|in)"
_SPACE = re.compile(rf"\\[hm]space\*?\{{{_LENGTH}\s*\}}|\\(?:m?kern|[hm]skip){_LENGTH}")
_EMS = {"em": 1, "ex": 0.43, "mu": 1 / 18, "pt": 0.1, "px": 0.1, "mm": 0.28, "cm": 2.8, "in": 7.2}
_DEFINITION = re.compile(
    r"\\(?:g?def|(?:re)?newcommand)\s*\{?(\\[a-zA-Z]+)\}?"
    rf"(?:(?:#(\d))+|\[(\d)\])?\s*({GROUP})"
)


def with_macros(formula: str, macros: dict[str, str]) -> str:
    """The formula, after the `macros` if it uses any. Its own definitions are moved there.

    MathJax and KaTeX carry a definition over from one formula to the next, and pandoc does not.
    """
    for name, last, count, body in _DEFINITION.findall(formula):
        macros[name] = rf"\newcommand{{{name}}}[{last or count or 0}]{body}"
    if sum(map(len, macros.values())) > MAX_MACRO_CHARACTERS:
        raise BadInput(f"the formulas' macros are over {MAX_MACRO_CHARACTERS:,} characters in all")
    formula = _DEFINITION.sub("", formula)
    uses_one = any(name in macros for name in re.findall(r"\\[a-zA-Z]+", formula))
    return "".join([*macros.values(), formula]) if uses_one else formula


def plainer(formula: str) -> str:
    """The formula with other commands in place of those that pandoc does not know."""
    if len(formula) > MAX_FORMULA_CHARACTERS:
        raise BadInput(f"a formula is over the limit of {MAX_FORMULA_CHARACTERS:,} characters")
    formula = _OLD_FONT.sub(lambda match: rf"\{_OLD_FONTS[match[1]]}{{{match[2]}}}", formula)
    for pattern, replacement in _REWRITINGS:
        formula = re.sub(pattern, replacement, formula)
    if "\\\\" in formula and not re.search(r"\\(begin|substack|text)", formula):
        formula = rf"\begin{{gathered}}{formula}\end{{gathered}}"
    formula = _SPACE.sub(_named_spaces, formula)
    formula = re.sub(r"(?s)\\([a-zA-Z]+|.)", lambda m: _SYNONYMS.get(m[1], m[0]), formula)
    return re.sub(r"(?<!\\)\s+\Z", "", formula.lstrip())


def without_markdown_escapes(formula: str) -> str:
    """The formula without the backslashes that protect it on sites that read Markdown first."""
    if "\\begin" not in formula and "\\substack" not in formula:  # where `\\` would end a row
        formula = re.sub(r"\\\\(?=[{}#%,;])", r"\\", formula)
    return re.sub(r"\\_(?=\{[^{}])", "_", formula)


def with_brackets(text: str) -> str:
    """The text with the `$$$` formulas of Codeforces and Code Jam in LaTeX's own brackets."""
    return re.sub(
        r"(?<![\\$])(\${3,6})([^$]+)\1|(?<=\${3})(\${3})([^$]+)\3",
        lambda m: rf"\[{m[2]}\]" if len(m[1] or "") > 3 else rf"\({m[2] or m[4]}\)",
        text,
    )


def _named_spaces(match: re.Match[str]) -> str:
    """A space of any length in quads and thin spaces, which every output gets right."""
    number, unit = filter(None, match.groups())
    sixths = round(min(abs(float(number)) * _EMS[unit], 20) * 6)
    if number.startswith("-"):
        return r"\!" * sixths
    return r"\quad " * (sixths // 6) + r"\," * (sixths % 6)
