"""Regular expressions for the pieces of LaTeX that several modules look for."""

import re

_MAX_NESTING = 8


def _group(depth: int) -> str:
    inner = f"|{_group(depth - 1)}" if depth else ""
    return rf"\{{(?:[^{{}}\\]|\\[\s\S]{inner}){{0,5000}}+\}}"


GROUP = _group(_MAX_NESTING)
"""An argument in braces."""
OPTION = rf"\[(?:\$[^$\n]{{1,200}}\$|[^\]{{}}\\]|\\.|{GROUP}){{0,500}}+\]"
"""An optional argument, in brackets."""
BRACKETED_FORMULA = r"\\\((?:[^\\]|\\[^()])*+\\\)|\\\[(?:[^\\]|\\[^][])*+\\\]"

_LSTINLINE = r"\\lstinline(?:\[[^][\n]*\])?+"
VERBATIM = re.compile(
    r"\\begin\{(?P<environment>[vV]erbatim\*?|lstlisting|minted|alltt)\}"
    r"(?P<lines>(?s:.*?))(?:\\end\{(?P=environment)\}|\Z)"
    rf"|{_LSTINLINE}\{{[^{{}}\n]*\}}"
    rf"|(?:\\verb\*?|{_LSTINLINE}(?!\{{))(?P<mark>[^a-zA-Z\s])"
    r"(?P<code>.{0,1000}?)(?P=mark)"
    r"|\\(?:url|href)\{(?P<address>[^{}\s]*)\}"
)
"""Text in which `%` starts no comment."""

POLYGON_EXAMPLES = re.compile(r"(?s)\\begin\{(example(?:wide)?)\}(.*?)(?:\\end\{\1\}|\Z)")
"""The block in which a Polygon statement shows its samples."""
CMS_SOLUTION = re.compile(r"(?s)\\begin\{solution\}.*?(?:\\end\{solution\}|\Z)")
"""The block of a CMS statement that its booklet does not show to contestants."""


def caption_in(options: str) -> str:
    """The caption among the options that start a listing, or an empty string."""
    found = re.match(rf"\[[^]]*?\b(?:caption|title)\s*=\s*({GROUP}|[^],]*)", options)
    return " ".join(found[1].split()) if found else ""


def without_comments(text: str) -> str:
    """The text with only the `%` of each comment, which still joins its line to the next."""
    token = rf"{VERBATIM.pattern}|\\.|(?P<comment>%.*)"
    return re.sub(token, lambda match: "%" if match["comment"] else match[0], text)
