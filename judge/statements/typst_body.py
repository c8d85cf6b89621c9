"""A parsed document as Typst's markup, which uses the functions in booklet.typ."""

import re
import secrets
from collections.abc import Mapping

from judge.statements.pictures import with_targets
from judge.statements.tools import Tools
from judge.statements.tree import (
    CENTRED,
    FLOATING,
    FORMAT,
    Node,
    Tree,
    node,
    nodes_in,
    plain_text,
    sample_mark,
)

CHARACTERS_BESIDE_A_PICTURE = 550
"""About as much text as is as tall as a usual illustration."""

_FORMULA = re.compile(r"\\.|(`+)[^`]*\1|\$(?:\\.|[^\\$])*+\$", re.DOTALL)
"""Escapes and code are matched too, so that a dollar sign in them starts no formula."""
_CORRECTIONS = {
    r"\bsect\b": "inter",
    r"\b(times|dot|minus|plus|ast|slash|eq|lt|gt|dash)\.circle\b": r"\1.o",
    r"\b(bracket\.[lr])\.double\b": r"\1.stroked",
    r"(?<!\\) ?\\\| ?": r"\\|",  # Typst would print the spaces that pandoc adds
}
_OPENINGS = {CENTRED: "#align(center)[", FLOATING: "#align(center)[", FORMAT: "#shaded["}


def typst_parts(tree: Tree, pictures: Mapping[str, str], tools: Tools) -> tuple[list[str], str]:
    """Markup and the marks that place samples, by turns, and then pandoc's log."""
    cut = secrets.token_hex()

    def for_paper(one: Node) -> list[Node]:
        if mark := sample_mark(one):
            return [_raw(f"{cut}{mark}{cut}")]
        if one["t"] == "Div":
            return [_raw(_OPENINGS[_class_of(one)]), *one["c"][1], _raw("]")]
        if one["t"] == "Link" and one["c"][2][0] in pictures.values():
            return list(one["c"][1])
        return [one]

    tree = with_targets(tree, pictures)
    tree = Tree(_with_text_beside_pictures(tree.blocks), tree.version).rewritten(for_paper)
    printed = tools.pandoc(tree.as_json(), "json", "typst")
    markup = _FORMULA.sub(_corrected, printed.output.decode())
    return markup.split(cut), printed.log


def _corrected(match: re.Match[str]) -> str:
    """A formula with Typst's present names for its symbols, where pandoc writes older ones."""
    formula = match[0]
    for old, new in _CORRECTIONS.items() if formula.startswith("$") else ():
        formula = re.sub(old, new, formula)
    return formula


def _with_text_beside_pictures(blocks: list[Node]) -> list[Node]:
    """Sets each illustration beside the paragraphs after it, since Typst cannot wrap text."""
    result, waiting = [], blocks[::-1]
    while waiting:
        block, beside = waiting.pop(), list[Node]()
        while (
            _class_of(block) == FLOATING
            and waiting
            and waiting[-1]["t"] == "Para"
            and not sample_mark(waiting[-1])
            and len(plain_text(beside)) < CHARACTERS_BESIDE_A_PICTURE
        ):
            beside.append(waiting.pop())
        if beside:
            width, picture = _at_full_width(block)
            result += [_raw(f"#beside({width})["), *picture, _raw("]["), *beside, _raw("]")]
        else:
            result.append(block)
    return result


def _at_full_width(illustration: Node) -> tuple[str, list[Node]]:
    """The width that an illustration asks for, and its blocks with pictures that fill that."""
    images = [one for one in nodes_in(illustration) if one["t"] == "Image"]
    asked = dict(images[0]["c"][0][2]).get("width", "30%") if images else "30%"
    percent = float(asked[:-1]) if asked.endswith("%") else int(asked) / 6.4

    def widened(one: Node) -> list[Node]:
        is_image = one["t"] == "Image"
        return [node("Image", [["", [], [["width", "100%"]]], *one["c"][1:]]) if is_image else one]

    blocks = Tree(illustration["c"][1], []).rewritten(widened).blocks
    return f"{min(max(percent, 10), 45):.0f}%", blocks


def unread_formulas(log: str) -> list[str]:
    """The formulas that pandoc's log says it left as LaTeX."""
    return re.findall(r"(?s)Could not convert TeX math (.*?), rendering as TeX", log)


def _class_of(block: Node) -> str:
    return str(block["c"][0][1][0]) if block["t"] == "Div" else ""


def _raw(markup: str) -> Node:
    return node("RawBlock", ["typst", markup])
