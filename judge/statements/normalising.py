"""Tidying pandoc's tree so that it is the same for every syntax, and redirecting its pictures."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import count, repeat

from judge.core.documents import Syntax
from judge.statements.formulas import plainer, with_macros, without_markdown_escapes
from judge.statements.pandoc_tree import (
    CLASSES,
    DRAWING,
    FORMAT,
    LABEL,
    SAMPLE_MARKS,
    Node,
    Tree,
    attributes,
    node,
    nodes_in,
    rewritten,
)

_BULLET = "\N{BULLET}"


def tidied(tree: Tree, syntax: Syntax) -> Tree:
    """The tree with only the markup that every output can show, and top headings at level 2."""
    levels = [one["c"][0] for one in nodes_in(tree.blocks) if one["t"] == "Header"]
    shift = 2 - min(levels, default=2)
    macros: dict[str, str] = {}
    is_latex = syntax in (Syntax.LATEX, Syntax.POLYGON)

    def tidy(one: Node) -> list[Node]:
        kind, content = one["t"], one.get("c")
        match kind, content:
            case "Header", [level, _, words]:
                return [node(kind, [min(level + shift, 6), attributes(), words])] if words else []
            case "RawBlock" | "RawInline", [_, text]:
                return [one] if re.fullmatch(r"</?(details|summary)( open\S*)?>", text) else []
            case "Div", [[_, classes, pairs], blocks]:
                kept = [name for name in (*classes, dict(pairs).get("align")) if name in CLASSES]
                return [node(kind, [attributes(kept[0]), blocks])] if kept else list(blocks)
            case "Span" | "Cite", [_, inlines]:
                return list(inlines)
            case "Figure", [_, caption, blocks]:
                return [node(kind, [attributes(), caption, blocks])]
            case "Math", [style, formula]:
                # LaTeX's comments are empty by now. In other syntaxes, `%` is meant to be seen.
                formula = re.sub(r"(?<!\\)%", "" if is_latex else r"\\%", formula)
                formula = with_macros(formula, macros)
                if syntax is Syntax.MARKDOWN:
                    formula = without_markdown_escapes(formula)
                return [node(kind, [style, plainer(formula)])] if formula.strip() else []
            case "Image", [[_, _, pairs], description, target]:
                sizes = [[key, size] for key, given in pairs if (size := _size(key, given))]
                return [node(kind, [["", [], sizes], description, target])]
            case "Link", [_, words, [target, _]]:
                is_kept = is_relative(target) or re.match("(?i)https?://|mailto:", target)
                return [node(kind, [attributes(), words, [target, ""]])] if is_kept else list(words)
            case "CodeBlock", [_, text] if syntax is Syntax.LIBRARY_CHECKER and "$" in text:
                return [_input_format(text)]
            case "Code", [_, text] if syntax is Syntax.LIBRARY_CHECKER and "$" in text:
                return _with_formulas(text, _code)
            case "Str", str(text) if is_latex:
                return [node(kind, _with_guillemets(text))]
        return [one]

    blocks = tree.rewritten(_with_labels).rewritten(tidy).blocks
    blocks = [new for block in blocks for new in _with_marks_after(block)]
    return Tree(blocks, tree.version)


def with_targets(tree: Tree, targets: Mapping[str, str]) -> Tree:
    """The tree with its pictures pointed at `targets`. Any other picture becomes a short note."""

    def retarget(one: Node) -> list[Node]:
        if one["t"] not in ("Image", "Link"):
            return [one]
        attributes, words, (name, title) = one["c"]
        if name in targets:
            return [node(one["t"], [attributes, words, [targets[name], title]])]
        if one["t"] == "Link":
            return list(words) if is_relative(name) else [one]
        what = "A TikZ drawing" if name == DRAWING else "A picture"
        return [node("Emph", [node("Str", f"[{what} is left out.]")])]

    return tree.rewritten(retarget)


def is_relative(target: str) -> bool:
    """Whether a link is a relative path, as opposed to a URL, an anchor or an absolute path."""
    return not re.match(r"\s*([a-zA-Z][\w+.-]*:|[/\\#]|$)", target)


def _with_guillemets(word: str) -> str:
    """The word with TeX's `<<` and `>>` as quotation marks, unless it is like `set<set<int>>`."""
    return word if re.search(r"\w<", word) else word.replace("<<", "«").replace(">>", "»")


def _with_labels(one: Node) -> list[Node]:
    """A list in which any item has a label of its own, as a list of terms and what they mean."""
    match one["t"], one.get("c"):
        case "BulletList", list(items):
            usual: Iterator[str] = repeat(_BULLET)
        case "OrderedList", [[start, _, _], items]:
            usual = (f"{number}." for number in count(start))
        case _:
            return [one]
    split = [_label_and_rest(item) for item in items]
    if all(label is None for label, _ in split):
        return [one]
    terms = [[node("Str", next(usual))] if label is None else label for label, _ in split]
    pairs = zip(terms, split, strict=True)
    return [node("DefinitionList", [[term, [rest]] for term, (_, rest) in pairs])]


def _label_and_rest(item: list[Node]) -> tuple[list[Node] | None, list[Node]]:
    match item:
        case [{"t": "Div", "c": [[name, _, _], blocks]}, *rest] if name == LABEL:
            return [word for block in blocks if block["t"] == "Para" for word in block["c"]], rest
    return None, item


def _with_marks_after(block: Node) -> list[Node]:
    """The block without the marks that place samples, and then each of those as a paragraph."""
    marks = []

    def without_mark(one: Node) -> list[Node]:
        if one["t"] == "Str" and one["c"] in SAMPLE_MARKS:
            marks.append(node("Para", [one]))
            return []
        is_blank = one["t"] == "Para" and all("c" not in inline for inline in one["c"])
        return [] if is_blank else [one]

    return [*rewritten([block], without_mark), *marks]


def _size(key: str, given: str) -> str | None:
    """A picture's width or height in a unit that every output knows, or None."""
    match = re.fullmatch(r"\s*(\d{1,4}\.?\d*|\.\d+)?\s*(\\?[a-z]*|%)\s*", given)
    if key not in ("width", "height") or not match or not given.strip():
        return None
    number, unit = float(match[1] or 1), match[2]
    if key == "width" and (unit == "%" or unit.endswith("width")):
        return f"{min(number * (1 if unit == '%' else 100), 100):g}%"
    pixels = {"": 1, "px": 1, "pt": 96 / 72, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 16}
    return str(round(number * pixels[unit])) if unit in pixels else None


def _input_format(text: str) -> Node:
    """A block of code that has formulas in it, which is how Library Checker shows an input."""
    lines = [
        _with_formulas(line, lambda part: node("Str", part.replace(" ", "\N{EN SPACE}")))
        for line in text.splitlines()
    ]
    inlines = [inline for line in lines for inline in ({"t": "LineBreak"}, *line)]
    return node("Div", [attributes(FORMAT), [node("Para", inlines[1:])]])


def _with_formulas(code: str, as_text: Callable[[str], Node]) -> list[Node]:
    return [
        node("Math", [{"t": "InlineMath"}, plainer(part)]) if index % 2 else as_text(part)
        for index, part in enumerate(re.split(r"\$([^$]+)\$", code))
        if part
    ]


def _code(text: str) -> Node:
    return node("Code", [attributes(), text]) if text.strip() else node("Str", "\N{EN SPACE}")
