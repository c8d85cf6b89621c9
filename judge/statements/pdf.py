"""Typesetting a booklet of statements or editorials as a PDF.

pandoc converts each document to Typst markup, and the template booklet.typ lays out the pages.
"""

import re
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from math import isfinite
from pathlib import Path

from msgspec import Struct, to_builtins

from judge.core.diagnostics import BadInput, Diagnostic, Refusal, error, warning
from judge.core.documents import Document
from judge.core.limits import MIB
from judge.core.problem import Problem
from judge.core.tasks import named_files
from judge.core.wording import duration, points, printable, quoted, size
from judge.statements.losses import losses_in
from judge.statements.normalising import with_targets
from judge.statements.pandoc_tree import (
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
from judge.statements.parsing import Parsed, parse
from judge.statements.samples import MAX_SAMPLE_BYTES, Sample, interleaved
from judge.statements.source import DocumentText, found_pictures, read_document, words_in
from judge.statements.tools import Tools, open_tools
from judge.statements.typesetting import BOOKLET_LIMITS, literal, typeset

MAX_PICTURE_BYTES = 64 * MIB
CHARACTERS_BESIDE_A_PICTURE = 550
"""Roughly how much text it takes to match the height of a typical illustration."""

_TEMPLATE = Path(__file__).with_name("booklet.typ")
_IMPORT = f'#import "/{_TEMPLATE.name}": *\n'

_STRING = r'"(?:\\.|[^\\"])*+"'
_TOKEN = re.compile(
    rf"(?s)#(?:raw\()?(?P<text>{_STRING})|{_STRING}|\\.|(?P<formula>\$(?:{_STRING}|\\.|[^\\$])*+\$)"
)
"""Text or a formula in Typst markup. Other strings and escapes are matched to skip them."""
_CORRECTIONS = {
    r"\bsect\b": "inter",
    r"\b(times|dot|minus|plus|ast|slash|eq|lt|gt|dash)\.circle\b": r"\1.o",
    r"\b(bracket\.[lr])\.double\b": r"\1.stroked",
    r"(?<!\\) ?\\\| ?": r"\\|",  # Typst would print the spaces that pandoc adds
    r"#h\(0em\)": "thick",  # pandoc rounds `\;` and `\!` down to a whole em
    r"#h\(-1em\)": "#h(-0.167em)",
    r"(?<=[a-z]\()(?=[,)])|(?<=[^\\], )(?=\))": '""',  # Typst refuses an empty argument
    r"(?<=[a-z]\()([{}])(?=\))": r"\\\1",  # and one that is only a brace
}
_AMPERSAND = "\N{FULLWIDTH AMPERSAND}"
"""Stands in for `\\&` in a formula. pandoc would write `&`, which Typst uses to align."""
_QUOTES = {"SingleQuote": "\u2018\u2019", "DoubleQuote": "\u201c\u201d"}
_OPENINGS = {CENTRED: "#align(center)[", FLOATING: "#align(center)[", FORMAT: "#shaded["}


class Chapter(Struct, frozen=True):
    """One problem's part of a booklet."""

    problem: Problem
    document: Document
    label: str = ""
    """The problem's letter in its contest."""
    time_limit: float | None = None
    """None if it is not known."""
    samples: Sequence[Sample] = ()


class Booklet(Struct, frozen=True):
    """What to print. It has a cover if it has a title."""

    chapters: Sequence[Chapter]
    title: str = ""
    subtitle: str = ""
    is_editorial: bool = False


def to_pdf(booklet: Booklet) -> tuple[bytes, list[Diagnostic]]:
    """The PDF, and a warning for each thing that it leaves out or cannot show properly."""
    warnings: list[Diagnostic] = []
    with open_tools() as tools:
        shutil.copyfile(_TEMPLATE, tools.folder / _TEMPLATE.name)
        entries = []
        for number, chapter in enumerate(booklet.chapters):
            writer = _ChapterWriter(
                tools, chapter, f"{number + 1}-{_safe_name(chapter.problem.id)}"
            )
            try:
                entries.append(writer.write(is_editorial=booklet.is_editorial))
            except BadInput as refusal:
                causes = refusal.diagnostics
                path = chapter.document.path
                raise Refusal(error(one.message, one.fix, path) for one in causes) from None
            warnings += writer.warnings
        cover = {
            "title": booklet.title,
            "subtitle": booklet.subtitle,
            "words": words_in(booklet.chapters[0].document.language),
            "is-editorial": booklet.is_editorial,
        }
        main = f"{_IMPORT}#booklet({literal(cover)}, {literal(entries)})"
        made = typeset(tools, main, "pdf", BOOKLET_LIMITS)
    if made.missing:
        some = " ".join(made.missing[:12]) + (" and more" if len(made.missing) > 12 else "")
        fix = "install one that has them, such as Noto, or put its file in ~/.fonts"
        warnings.append(warning(f"no font has these characters, so each is a box: {some}", fix))
    return made.content, warnings


class _ChapterWriter:
    """Writes the files that Typst needs for one chapter, and collects warnings about it."""

    def __init__(self, tools: Tools, chapter: Chapter, stem: str) -> None:
        self._tools = tools
        self._chapter = chapter
        self._stem = stem
        self._words = words_in(chapter.document.language)
        self.warnings: list[Diagnostic] = []

    def write(self, *, is_editorial: bool) -> dict[str, object]:
        """Writes the chapter's files, and returns its entry for the template's `booklet`."""
        problem, document = self._chapter.problem, self._chapter.document
        title, is_right_to_left = problem.name or problem.id, False
        if document.is_pdf:
            file = self._copy(document.path, f"{self._stem}.pdf")
        else:
            source = read_document(problem, document)
            parsed = parse(source, self._tools)
            file = f"{self._stem}.typ"
            body = self._body(source, parsed, has_subtasks=not is_editorial)
            (self._tools.folder / file).write_text(_IMPORT + body, encoding="utf-8")
            title = title if is_editorial else parsed.title or title
            is_right_to_left = parsed.tree.is_right_to_left
        language = re.match("[a-z]{2,3}(?![a-z])", document.language)
        return {
            "file": file,
            "label": self._chapter.label,
            "title": printable(title),
            "language": language[0] if language else "en",
            "is-right-to-left": is_right_to_left,
            "words": self._words,
            "facts": {} if is_editorial else self._facts(),
        }

    def _body(self, source: DocumentText, parsed: Parsed, *, has_subtasks: bool) -> str:
        problem, document = self._chapter.problem, self._chapter.document
        found = found_pictures(problem, document, parsed.pictures)
        # Without an ending, Typst goes by a picture's content, and a misnamed one is shown too.
        pictures = {
            name: self._copy(path, f"{self._stem}-{index}-{_safe_name(path.name)}")
            for index, (name, path) in enumerate(found.items())
        }
        parts, log = _typst_parts(parsed.tree, pictures, self._tools)
        self.warnings += losses_in(source, parsed, found, _text_of(" ".join(parts[::2])), log)
        if has_subtasks and (rows := _subtasks(problem, parsed)):
            parts[-1] += f"\n#subtasks({literal(self._words)}, {literal(rows)})\n"
        return "\n".join(self._with_samples(parts))

    def _with_samples(self, parts: list[str]) -> Iterator[str]:
        samples = self._chapter.samples
        for part in interleaved(parts, samples):
            if isinstance(part, str):
                yield part
                continue
            if not part.is_whole:
                self._warn(
                    f"only the first {size(MAX_SAMPLE_BYTES)} of sample {part.name} is shown"
                )
            number = f" {samples.index(part) + 1}" if len(samples) > 1 else ""
            arguments = (self._words, self._words["sample"] + number, to_builtins(part))
            yield f"#sample(..{literal(arguments)})\n"

    def _facts(self) -> dict[str, str]:
        problem, seconds = self._chapter.problem, self._chapter.time_limit
        if problem.is_output_only:
            return {}
        input_file, output_file = named_files(problem.task)
        facts = {
            "time": duration(seconds) if seconds else None,
            "memory": size(problem.limits.memory),
            "input": input_file,
            "output": output_file,
        }
        return {key: text for key, text in facts.items() if text}

    def _copy(self, path: Path, name: str) -> str:
        if path.stat().st_size > MAX_PICTURE_BYTES:
            raise BadInput(f"{quoted(path.name)} is over the limit of {size(MAX_PICTURE_BYTES)}")
        shutil.copyfile(path, self._tools.folder / name)
        return name

    def _warn(self, message: str) -> None:
        self.warnings.append(warning(message, file=self._chapter.document.path))


def _subtasks(problem: Problem, parsed: Parsed) -> list[tuple[str, str, str, str]]:
    """The rows of the table of subtasks, unless the statement has one with the same points."""
    groups = [g for g in problem.groups if g.counts and g.points and isfinite(g.points)]
    if not problem.scoring.is_scored or len(groups) < 2:
        return []
    for table in (one for one in nodes_in(parsed.tree.blocks) if one["t"] == "Table"):
        cells = " ".join(plain_text(n) for n in nodes_in(table) if n["t"] in ("Plain", "Para"))
        if {points(group.points) for group in groups} <= set(re.findall(r"\d+(?:\.\d+)?", cells)):
            return []

    def shown(*names: str) -> str:
        return ", ".join(printable(name.removeprefix("secret/")) for name in names)

    return [
        (shown(g.name), points(g.points), str(len(g.tests)), shown(*g.requires)) for g in groups
    ]


def _typst_parts(tree: Tree, pictures: Mapping[str, str], tools: Tools) -> tuple[list[str], str]:
    """Pieces of Typst markup, alternating with the marks that place samples, and pandoc's log."""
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
    printed = tools.pandoc(tree.rewritten(_as_written).as_json(), "json", "typst")
    markup = _TOKEN.sub(_corrected, printed.output.decode())
    return markup.split(cut), printed.log


def _as_written(one: Node) -> list[Node]:
    """Text and code as Typst strings, which are printed exactly as they are.

    pandoc does not escape all that Typst reads as markup. `+ x` in a table would become `1. x`.
    """
    match one["t"], one.get("c"):
        case "Str", str(text):
            return [node("RawInline", ["typst", f"#{literal(text)};"])]
        case "Quoted", [kind, inlines]:
            start, end = (_as_written(node("Str", mark)) for mark in _QUOTES[kind["t"]])
            return [*start, *inlines, *end]
        case "Code", [_, text]:
            return [node("RawInline", ["typst", f"#raw({literal(text)});"])]
        case "CodeBlock", [[_, names, _], text]:
            language = literal(next(iter(names), None))
            return [_raw(f"#raw({literal(text)}, block: true, lang: {language})")]
        case "Math", [style, formula]:
            return [node("Math", [style, re.sub(r"(?<!\\)\\&", _AMPERSAND, formula)])]
    return [one]


def _text_of(markup: str) -> str:
    """The text that Typst will print outside formulas."""
    strings = " ".join(token["text"] or "" for token in _TOKEN.finditer(markup))
    return re.sub(r"\\.", " ", strings)


def _corrected(token: re.Match[str]) -> str:
    """A formula with the mistakes of pandoc's Typst writer put right. Other tokens are kept."""
    if not token["formula"]:
        return token[0]
    pieces = re.split(rf"(?<!\\)({_STRING})", token[0])
    for old, new in _CORRECTIONS.items():
        pieces[::2] = [re.sub(old, new, piece) for piece in pieces[::2]]
    return "".join(pieces).replace(_AMPERSAND, r"\u{26}")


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


def _class_of(block: Node) -> str:
    return str(block["c"][0][1][0]) if block["t"] == "Div" else ""


def _raw(markup: str) -> Node:
    return node("RawBlock", ["typst", markup])


def _safe_name(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]+", "-", name)[:60]
