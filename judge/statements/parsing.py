"""Parsing a document in any syntax with pandoc, and expanding Library Checker's directives."""

import json
import re
from html import unescape
from itertools import pairwise

from msgspec import Struct

from judge.core.diagnostics import BadInput
from judge.core.documents import Syntax
from judge.statements import latex, markdown, normalising
from judge.statements.formulas import with_brackets, without_markdown_escapes
from judge.statements.pandoc_tree import (
    FORMAT,
    NEXT_SAMPLE,
    Node,
    Tree,
    loaded,
    node,
    nodes_in,
    plain_text,
    rewritten,
    sample_mark,
)
from judge.statements.source import DocumentText, lines_in_language, words_in
from judge.statements.tools import Tools

MAX_PICTURES = 200

_LAYOUT = re.compile(
    r"(no)?indent|center(ing)?|ragged\w+|[hv](space|skip|fill|rule)|(small|med|big)(skip|break)"
    r"|(new|clear)page|(no)?(page|line)break|tiny|(script|footnote|normal)size|small|large|huge"
    r"|[be]group|(begin|end)group|(set|addto)length|onslide|par(skip|indent)|strut|phantom|label|usepackage"
    r"|usetikzlibrary|tikzset|lstset|definecolor|pause|(print)?solvestats|\w+family|selectfont"
    r"|(this)?pagestyle|arraystretch|captionsetup|documentclass|begin|end|exmp\w*|output"
    r"|color|textwidth|linewidth|relax|makeat(letter|other)|bye"
    r"|(row|cell)color|(new|set)counter|fontsize|itemsep|column",
    re.IGNORECASE,
)
"""Commands that have no text of their own, so that nothing is lost when pandoc skips them."""

_MARKDOWN_READER = "commonmark+tex_math_dollars+pipe_tables+footnotes+strikeout"

_VARIABLE = re.compile(f"<var>({markdown.VARIABLE})</var>")

_HEADING_KEYS = {"sample": "samples"}


class Parsed(Struct, frozen=True):
    """A document's tree, in which the top headings have level 2 and nothing can run."""

    tree: Tree
    title: str
    """The document's own title, which the tree does not have. It may be empty."""
    pictures: tuple[str, ...]
    """The targets of its pictures and of its links to files, as they are written."""
    skipped: tuple[str, ...]
    """The LaTeX commands that were not understood."""


def parse(source: DocumentText, tools: Tools) -> Parsed:
    document, log = _read(source, tools)
    blocks, title = document["blocks"], plain_text(document["meta"].get("title"))
    if source.syntax is Syntax.MARKDOWN and blocks and _is_title(blocks[0]):
        title, blocks = plain_text(blocks[0]), blocks[1:]
    tree = normalising.tidied(Tree(blocks, document["pandoc-api-version"]), source.syntax)
    targets = (n["c"][2][0] for n in nodes_in(tree.blocks) if n["t"] in ("Image", "Link"))
    pictures = tuple(dict.fromkeys(name for name in targets if normalising.is_relative(name)))
    if len(pictures) > MAX_PICTURES:
        raise BadInput(f"this refers to more than {MAX_PICTURES} pictures and files")
    names = re.findall(r"Skipped '\\([a-zA-Z]+)", log)
    skipped = [f"\\{name}" for name in names if not _LAYOUT.fullmatch(name)]
    skipped += [f"\\input{{{n}}}" for n in re.findall(r"load include file (\S+)(?<!\.sty) ", log)]
    return Parsed(_without_heading_of_samples(tree), title, pictures, tuple(dict.fromkeys(skipped)))


def as_markdown(source: DocumentText) -> str:
    """A Library Checker document as plain Markdown in one language, with `@{...}` expanded."""
    words, parameters = words_in(source.language), dict(source.constants)

    def expanded(match: re.Match[str]) -> str:
        kind, name = match.groups()
        if kind == "example":
            return f"\n\n{NEXT_SAMPLE}\n\n"
        if kind == "keyword":
            return words.get(_HEADING_KEYS.get(name, name), name)
        return _number(parameters[name]) if name in parameters else match[0]

    text = "\n".join(line for line in lines_in_language(source) if line is not None)
    text = re.sub(r"@\{(keyword|param|example)\.([\w.-]+)\}", expanded, text)
    return re.sub(r"(\$\$?)[^$]+\1", _unescaped, text)


def _unescaped(formula: re.Match[str]) -> str:
    """A formula of Library Checker, whose site takes the Markdown escapes out of it."""
    token = r"\\(?:text\w*|math(?:rm|tt|it|sf)|operatorname)\{[^{}]*\}|\\([][_*])|\\."
    return without_markdown_escapes(re.sub(token, lambda match: match[1] or match[0], formula[0]))


def _number(value: str) -> str:
    """A parameter as LaTeX. A large round number is written with a power of 10 or 2."""
    if not re.fullmatch(r"[1-9]\d{4,30}", value):
        return value
    digits, number = value.rstrip("0"), int(value)
    if len(digits) == 1:
        power = f"10^{{{len(value) - 1}}}"
        return power if digits == "1" else rf"{digits} \times {power}"
    return f"2^{{{number.bit_length() - 1}}}" if number.bit_count() == 1 else value


def _read(source: DocumentText, tools: Tools) -> tuple[Node, str]:
    """pandoc's reading of the source, and its log."""
    if source.syntax in (Syntax.LATEX, Syntax.POLYGON):
        printed = tools.pandoc(latex.as_plain_latex(source), "latex", "json", "--verbose")
        return loaded(printed.output), printed.log
    if source.syntax is Syntax.HTML:
        return _read_html(with_brackets(source.text), tools, "+tex_math_single_backslash"), ""
    text = source.text if source.syntax is Syntax.MARKDOWN else as_markdown(source)
    printed = tools.pandoc(markdown.with_stand_ins(text), _MARKDOWN_READER, "json")
    document = loaded(printed.output)
    has_html = any(one["t"] in ("RawBlock", "RawInline") for one in nodes_in(document["blocks"]))
    document["blocks"] = rewritten(document["blocks"], _with_safe_html)
    document = loaded(markdown.without_stand_ins(json.dumps(document, ensure_ascii=False)))
    if has_html:  # tags are only text to the Markdown reader; read as HTML, they reach a PDF too
        document["blocks"] = rewritten(document["blocks"], _formula_as_tag)
        html = tools.pandoc(json.dumps(document), "json", "html", "--no-highlight").output
        document = _read_html(html.decode(), tools)
    return document, ""


def _with_safe_html(one: Node) -> list[Node]:
    is_html = one["t"] == "RawBlock"
    return [node("RawBlock", ["html", markdown.as_html(one["c"][1])]) if is_html else one]


def _formula_as_tag(one: Node) -> list[Node]:
    if one["t"] != "Math":
        return [one]
    tag = markdown.formula_as_tag(one["c"][1], is_display=one["c"][0]["t"] == "DisplayMath")
    return [node("RawInline", ["html", tag])]


def _read_html(html: str, tools: Tools, extensions: str = "") -> Node:
    # pandoc would try to fetch the content of a frame.
    html = _with_atcoder_formulas(re.sub(r"(?i)<(?=iframe)", "&lt;", html))
    return loaded(tools.pandoc(html, f"html+raw_html{extensions}", "json").output)


def _with_atcoder_formulas(html: str) -> str:
    """The HTML with each `<var>` as a formula. A `<pre>` that has one shows an input's layout."""

    def layout(block: re.Match[str]) -> str:
        if not _VARIABLE.search(block[0]):
            return block[0]
        lines = re.sub(r"(?<=</var>) +", lambda gap: "&ensp;" * len(gap[0]), block[1].strip())
        return f'<div class="{FORMAT}"><p>{"<br>".join(lines.splitlines())}</p></div>'

    def formula(variable: re.Match[str]) -> str:
        return markdown.formula_as_tag(unescape(variable[1]), is_display=False)

    return _VARIABLE.sub(formula, re.sub(r"(?s)<pre\b[^<>]*>(.*?)(?:</pre>|\Z)", layout, html))


def _is_title(block: Node) -> bool:
    return bool(block["t"] == "Header" and block["c"][0] == 1)


def _without_heading_of_samples(tree: Tree) -> Tree:
    """The tree without any heading that has only samples under it. Samples have their own."""
    kept = [a for a, b in pairwise(tree.blocks) if not (a["t"] == "Header" and sample_mark(b))]
    return Tree(kept + tree.blocks[-1:], tree.version)
