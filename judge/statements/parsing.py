"""From a document's source to a tree that is the same whatever the syntax was."""

import json
import re
from itertools import pairwise

from msgspec import Struct

from judge.core.diagnostics import BadInput
from judge.core.documents import Syntax
from judge.statements import latex, library_checker, markdown, tidying
from judge.statements.source import Source
from judge.statements.tools import Tools
from judge.statements.tree import (
    Node,
    Tree,
    loaded,
    node,
    nodes_in,
    plain_text,
    rewritten,
    sample_mark,
)

MAX_PICTURES = 200

_LAYOUT = re.compile(
    r"(no)?indent|center(ing)?|ragged\w+|[hv](space|skip|fill|rule)|(small|med|big)(skip|break)"
    r"|(new|clear)page|(no)?(page|line)break|tiny|(script|footnote|normal)size|small|large|huge"
    r"|[be]group|(begin|end)group|(set|addto)length|onslide|par(skip|indent)|strut|phantom|label|usepackage"
    r"|usetikzlibrary|tikzset|lstset|definecolor|pause|(print)?solvestats|\w+family|selectfont"
    r"|(this)?pagestyle|arraystretch|captionsetup|documentclass|begin|end|exmp\w*|output",
    re.IGNORECASE,
)
"""Commands that have no text of their own, so that nothing is lost when pandoc skips them."""


class Parsed(Struct, frozen=True):
    """A document's tree, in which the top headings have level 2 and nothing can run."""

    tree: Tree
    title: str
    """The document's own title, which the tree does not have. It may be empty."""
    pictures: tuple[str, ...]
    """The targets of its pictures and of its links to files, as they are written."""
    skipped: tuple[str, ...]
    """The LaTeX commands that were not understood."""


def parse(source: Source, tools: Tools) -> Parsed:
    document, log = _read(source, tools)
    blocks, title = document["blocks"], plain_text(document["meta"].get("title"))
    if source.syntax is Syntax.MARKDOWN and blocks and _is_title(blocks[0]):
        title, blocks = plain_text(blocks[0]), blocks[1:]
    tree = tidying.tidied(Tree(blocks, document["pandoc-api-version"]), source.syntax)
    targets = (n["c"][2][0] for n in nodes_in(tree.blocks) if n["t"] in ("Image", "Link"))
    pictures = tuple(dict.fromkeys(name for name in targets if tidying.is_relative(name)))
    if len(pictures) > MAX_PICTURES:
        raise BadInput(f"this names over {MAX_PICTURES} pictures and files")
    names = re.findall(r"Skipped '\\([a-zA-Z]+)", log)
    skipped = [f"\\{name}" for name in names if not _LAYOUT.fullmatch(name)]
    skipped += [f"\\input{{{n}}}" for n in re.findall(r"load include file (\S+)", log)]
    return Parsed(_without_heading_of_samples(tree), title, pictures, tuple(dict.fromkeys(skipped)))


def _read(source: Source, tools: Tools) -> tuple[Node, str]:
    """pandoc's reading of the source, and its log."""
    if source.syntax in (Syntax.LATEX, Syntax.POLYGON):
        printed = tools.pandoc(latex.as_plain_latex(source), "latex", "json", "--verbose")
        return loaded(printed.output), printed.log
    if source.syntax is Syntax.HTML:
        return _read_html(_with_brackets(source.text), tools, "+tex_math_single_backslash"), ""
    is_plain = source.syntax is Syntax.MARKDOWN
    text = markdown.protected(source.text if is_plain else library_checker.as_markdown(source))
    tree = markdown.restored(tools.pandoc(text, markdown.READER, "json").output.decode())
    document = loaded(tree)
    if any(one["t"] in ("RawBlock", "RawInline") for one in nodes_in(document["blocks"])):
        # Tags are only text to the Markdown reader. Read as HTML, they reach a PDF too.
        document["blocks"] = rewritten(document["blocks"], _formula_as_tag)
        html = tools.pandoc(json.dumps(document), "json", "html", "--no-highlight").output
        document = _read_html(html.decode(), tools)
    return document, ""


def _formula_as_tag(one: Node) -> list[Node]:
    """A formula in the form that pandoc's HTML reader gives back unchanged."""
    if one["t"] != "Math":
        return [one]
    mode = "; mode=display" if one["c"][0]["t"] == "DisplayMath" else ""
    return [node("RawInline", ["html", f'<script type="math/tex{mode}">{one["c"][1]}</script>'])]


def _read_html(html: str, tools: Tools, extensions: str = "") -> Node:
    # pandoc would try to fetch the content of a frame.
    html = re.sub(r"(?i)<(?=iframe)", "&lt;", html)
    return loaded(tools.pandoc(html, f"html+raw_html{extensions}", "json").output)


def _with_brackets(html: str) -> str:
    """The HTML with the `$$$` formulas of Polygon and Code Jam in LaTeX's own brackets."""
    html = re.sub(r"\${4,6}([^$]+)\${4,6}", r"\\[\1\\]", html)
    return re.sub(r"\${3}([^$]+)\${3}", r"\\(\1\\)", html)


def _is_title(block: Node) -> bool:
    return bool(block["t"] == "Header" and block["c"][0] == 1)


def _without_heading_of_samples(tree: Tree) -> Tree:
    """The tree without a heading that has only samples under it, since each has its own."""
    kept = [a for a, b in pairwise(tree.blocks) if not (a["t"] == "Header" and sample_mark(b))]
    return Tree(kept + tree.blocks[-1:], tree.version)
