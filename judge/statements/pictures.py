"""Pointing a tree's pictures at files, and saying so where one cannot be shown."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from judge.core.documents import Document
from judge.core.problem import Problem
from judge.core.wording import listed, quoted
from judge.statements.parsing import Parsed
from judge.statements.source import find_picture
from judge.statements.tidying import is_relative
from judge.statements.tree import DRAWING, Node, Tree, node, nodes_in


def found_pictures(problem: Problem, document: Document, names: Iterable[str]) -> dict[str, Path]:
    """The file for each of the document's names that is a picture within the problem."""
    paths = {name: find_picture(problem, document, name) for name in names}
    return {name: path for name, path in paths.items() if path}


def with_targets(tree: Tree, targets: Mapping[str, str]) -> Tree:
    """The tree with new targets for its pictures. One that has none becomes a remark."""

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


def losses_in(parsed: Parsed, found: Mapping[str, Path]) -> list[str]:
    """What a document has that cannot be shown, each as a phrase."""
    names = (one["c"][2][0] for one in nodes_in(parsed.tree.blocks) if one["t"] == "Image")
    losses = [
        "a TikZ drawing, which only TeX can make"
        if name == DRAWING
        else f"the picture {quoted(name)}, which is no file in the problem's folder"
        for name in dict.fromkeys(names)
        if name not in found
    ]
    if parsed.skipped:
        losses.append(f"LaTeX that is not understood, {listed(parsed.skipped[:10], 'and')}")
    return losses
