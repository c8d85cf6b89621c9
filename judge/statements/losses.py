"""Warnings about what a reader will not see: parts of a document, or the whole of a second one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from judge.core.diagnostics import BadInput, Diagnostic, warning
from judge.core.documents import Document, Kind
from judge.core.paths import stays_within
from judge.core.problem import Problem
from judge.core.wording import counted, listed, quoted, shown, some_of
from judge.statements.pandoc_tree import DRAWING, nodes_in
from judge.statements.parsing import Parsed
from judge.statements.prose import prose_of, without_commands
from judge.statements.source import DocumentText, documents, read_document

LEFT_OUT = "left out: "
MAX_LINES = 10
_MAX_EXTRA_CHARACTERS = 20_000

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Japanese and Chinese have no spaces, so each of their letters counts as a word."""
_WORD = re.compile(rf"(?=\w)[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")


def losses_in(
    source: DocumentText, parsed: Parsed, found: Mapping[str, Path], result: str, log: str = ""
) -> list[Diagnostic]:
    """A warning for each part of the document that is not in the result.

    `result` is the text of the page, or of whatever else was made. It need not have the formulas.
    `log` is what pandoc said while it made that.
    """
    nodes = list(nodes_in(parsed.tree.blocks))
    parts = [
        "a TikZ drawing, which only TeX can make"
        if name == DRAWING
        else f"the picture {quoted(name)}, which is not in the problem's folder"
        for name in dict.fromkeys(one["c"][2][0] for one in nodes if one["t"] == "Image")
        if name not in found
    ]
    if parsed.skipped:
        parts.append(f"LaTeX that is not understood, {listed(parsed.skipped[:10], 'and')}")
    file = source.pieces[0].file
    losses = [warning(f"{LEFT_OUT}{part}", file=file) for part in parts]
    if "\N{REPLACEMENT CHARACTER}" in source.text:
        losses.append(warning("some characters are lost; save the file as UTF-8", file=file))
    if unread := re.findall(r"(?s)Could not convert TeX math (.*?), rendering as TeX", log):
        cause = f"shown as LaTeX: {listed(map(quoted, unread[:5]), 'and')}"
        losses.append(warning(cause, file=file))
    formulas = (without_commands(one["c"][1]) for one in nodes if one["t"] == "Math")
    missing = missing_words(source, " ".join((parsed.title, result, *formulas)))
    for line, phrases in list(missing.items())[:MAX_LINES]:
        cause = f"{LEFT_OUT}the text {some_of([quoted(one) for one in phrases])}"
        losses.append(warning(cause, "write it with simpler markup", *source.origin_of(line)))
    if len(missing) > MAX_LINES:
        more = counted(len(missing) - MAX_LINES, "more line")
        losses.append(warning(f"{LEFT_OUT}text on {more}", file=file))
    return losses


def missing_words(source: DocumentText, result: str) -> dict[int, list[str]]:
    """The runs of words that the source has and the result lacks, by their line in the source.

    Words are counted, and their order is ignored, since footnotes and captions move.
    """
    prose = prose_of(source)
    places = list(_WORD.finditer(prose))
    words, given = [_folded(place[0]) for place in places], _words(result)
    lacking = Counter(words) - Counter(given)
    extra = " ".join(Counter(given) - Counter(words))[:_MAX_EXTRA_CHARACTERS]
    pairs = set(pairwise(given))

    def kept_neighbours(index: int) -> int:
        return sum(pair in pairs for pair in pairwise(words[max(index - 1, 0) : index + 2]))

    lost = set()
    suspects = sorted((i for i, word in enumerate(words) if word in lacking), key=kept_neighbours)
    lacking -= Counter(words[index] for index in suspects if _is_piece(words, index, extra))
    for index in suspects:
        if lacking[word := words[index]] > 0:
            lacking[word] -= 1
            lost.add(index)
    return _phrases(prose, places, lost)


def _is_piece(words: list[str], index: int, extra: str) -> bool:
    r"""Whether this word is a piece of one of the `extra` words, which only the result has.

    Markup may cut a word of the source in two, as in `na\"ive`, or spell a letter, as in `p\aa`.
    """
    word, letter = words[index], r"(?:[^\W\d]|ss)?"
    if len(word) > 2 or word not in extra:
        return word in extra
    # A shorter word is found in others by chance, so the letters around it must fit too.
    joins = map(letter.join, pairwise(words[max(index - 1, 0) : index + 2]))
    return bool(re.search("|".join([rf"\b{letter}{word}{letter}\b", *joins]), extra))


def _phrases(prose: str, places: list[re.Match[str]], lost: set[int]) -> dict[int, list[str]]:
    """The lost words by line. Those that follow each other in a paragraph make one phrase."""
    spans: list[tuple[int, int]] = []
    for index in sorted(lost):
        start, end = places[index].span()
        if index - 1 in lost and "\n\n" not in prose[spans[-1][1] : start]:
            start, _ = spans.pop()
        spans.append((start, end))
    phrases: dict[int, list[str]] = {}
    line, position = 1, 0
    for start, end in spans:
        line, position = line + prose.count("\n", position, start), start
        phrases.setdefault(line, []).append(re.sub(r"[\s{}$]+", " ", prose[start:end]))
    return phrases


def hidden_documents(problem: Problem, kind: Kind) -> Iterator[Diagnostic]:
    """A warning for each document that is never shown, and says more than the one that is."""
    chosen = {one.language: one for one in documents(problem, kind)}
    files = problem.files
    for other in files.statements if kind == "statement" else files.editorials:
        first = chosen.get(other.language)
        if not (first and other.path.is_file() and stays_within(other.path, files.folder)):
            continue
        is_shown = any(other.path.samefile(one.path) for one in chosen.values())
        if not is_shown and _says_more(problem, other, first):
            cause = f"this {kind} is never shown, because {shown(first.path)} comes first"
            yield warning(cause, "delete one, or put its language in its name", other.path)


def _says_more(problem: Problem, other: Document, first: Document) -> bool:
    """Whether the other is more than a conversion of the first, as a PDF is taken to be."""
    if other.is_pdf or first.is_pdf:
        return False
    with suppress(BadInput):
        known = f"{problem.name or problem.id} {read_document(problem, first).text}"
        return not set(_words(prose_of(read_document(problem, other)))) <= set(_words(known))
    return True


def _words(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text)]


def _folded(word: str) -> str:
    """The word without case and accents, which LaTeX may write as commands."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
