"""Pointing a tree's pictures at files, and saying so where one cannot be shown."""

from collections.abc import Mapping
from pathlib import Path

from judge.core.documents import Document
from judge.core.problem import Problem
from judge.statements.parsing import Parsed
from judge.statements.source import find_picture
from judge.statements.tidying import is_relative
from judge.statements.tree import DRAWING, Node, Tree, node


def found_pictures(problem: Problem, document: Document, parsed: Parsed) -> dict[str, Path]:
    """The file for each name in the document that is a picture within the problem."""
    paths = {name: find_picture(problem, document, name) for name in parsed.pictures}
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
