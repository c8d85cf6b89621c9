"""Finding the solutions in a folder, and telling a folder that is itself one solution."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from judge.core.diagnostics import BadInput, Diagnostic, Refusal, error, note
from judge.core.paths import is_within
from judge.core.programs import Program, Submitted
from judge.core.wording import counted, shown
from judge.formats.listing import MAX_DEPTH, entries, files_below
from judge.languages.catalog import Catalog
from judge.languages.folders import MAIN_STEMS
from judge.languages.imports import SCANNERS, without_comments_and_strings
from judge.languages.language import Language
from judge.languages.reading import read_source
from judge.languages.scope import Scope
from judge.languages.staging import stage

MAX_PROGRAM_SOURCES = 100
"""The maximum number of sources in a folder that may still be taken for one program."""


def gather(folder: Path, catalog: Catalog, diagnostics: list[Diagnostic]) -> list[Path]:
    """The solutions in a folder and below it, in natural order.

    A folder that is plainly one program counts as one solution.
    """
    others: list[str] = []

    def walk(here: Path, depth: int) -> Iterator[Path]:
        if _is_one_program(here, catalog, is_named=here == folder):
            yield here
            return
        try:
            listed = entries(here)
        except Refusal as refusal:
            diagnostics.extend(refusal.diagnostics)
            return
        for entry in listed:
            if entry.is_dir(follow_symlinks=False) and depth == MAX_DEPTH:
                cause = f"this is left out, being nested deeper than the limit of {MAX_DEPTH}"
                diagnostics.append(error(cause, file=entry.path))
            elif entry.is_dir(follow_symlinks=False):
                yield from walk(Path(entry.path), depth + 1)
            elif catalog.by_ending(entry.name):
                yield Path(entry.path)
            elif not entry.name.endswith(SCANNERS["c"].endings):
                others.append(entry.path)

    paths = list(walk(folder, 1))
    if not paths:
        fix = "see `judge doctor` for the languages, or add --multi-file if it is one program"
        raise Refusal([*diagnostics, error("there are no sources in this folder", fix, folder)])
    if whole := [path for path in paths if os.path.isdir(path)]:
        more = f", like {counted(len(whole) - 1, 'other folder')}" if whole[1:] else ""
        diagnostics.append(
            note(f"{shown(whole[0])} is one program, since it has one main file{more}")
        )
    if others:
        files = counted(len(others), "file")
        diagnostics.append(
            note(f"left out {files} in no known language, such as {shown(others[0])}")
        )
    return paths


def places_in(folder: Path, solutions: Sequence[Path]) -> dict[Path, Submitted]:
    """The part of the folder that is each solution's own.

    A source has the folder that it lies in, and each one above that holds no other solution, but
    never `folder` itself. So class/ann/src/a.cpp has class/ann/, and class/week1/ann/a.cpp has
    class/week1/ann/ if there is a class/week1/bob/a.cpp.
    """
    real = Path(os.path.realpath(folder))
    relative = {path: path.relative_to(folder) for path in solutions}
    below = Counter(parent for path in relative.values() for parent in path.parents)

    def root_of(path: Path) -> Path:
        subfolders = path.parents[:-1]
        if not subfolders or os.path.isdir(folder / path):
            return path
        return [above for above in subfolders if below[above] == below[path.parent]][-1]

    return {path: Submitted(real, real / root_of(relative[path])) for path in solutions}


def check_links(path: Path, place: Submitted) -> None:
    """Refuses a solution that is a link, or a folder with a link, to what is not its own."""
    for link in chain([str(path)], (file for _, file in files_below(path))):
        if not is_within(os.path.realpath(link), str(place.root)):
            cause = "this links to something outside its own submission"
            raise BadInput(cause, "put a copy in its place, if it is the author's own", link)


def _is_one_program(folder: Path, catalog: Catalog, *, is_named: bool) -> bool:
    """Whether a folder is one program, and not a collection of solutions.

    Its sources must be in one language, and just one of them must start a program that the rest are
    part of. A lone source counts only if the user named the folder, and the source is a main file
    or has data files with it.
    """
    sources: dict[Path, Language] = {}
    has_data = False
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        for name in (name for name in names if not name.startswith(".")):
            if language := catalog.by_ending(name):
                sources[Path(parent, name)] = language
            has_data = has_data or language is None
            if len(sources) > MAX_PROGRAM_SOURCES:
                return False
    # A shell script may be what builds or runs the program. It is not data, as it may also be
    # another solution.
    sources = {path: one for path, one in sources.items() if not one.is_used_for_tools} or sources
    if len({language.id for language in sources.values()}) != 1:
        return False
    (first, language), *_ = sources.items()
    if len(sources) == 1:
        return is_named and first.parent == folder and (has_data or first.stem in MAIN_STEMS)
    with suppress(Refusal):
        return _has_one_entry_point(folder, list(sources), language)
    return False


def _has_one_entry_point(folder: Path, sources: list[Path], language: Language) -> bool:
    if not language.joins_sources:
        mains = [path for path in sources if path.parent == folder and path.stem in MAIN_STEMS]
        used = stage(Program(mains[0]), language, Scope(), jury=False).files if mains else {}
        return all(str(path.relative_to(folder)) in used for path in sources)
    texts = {
        path: without_comments_and_strings(read_source(path).decode(errors="replace"))
        for path in sources
    }
    main = "Main" if language.id == "csharp" else "main"
    starts = [path for path, text in texts.items() if re.search(rf"\b{main}\s*\(", text)]
    if len(starts) != 1 or starts[0].parent != folder:
        return False
    # A broken solution also lacks a main function, but unlike a part, no other file refers to it.
    wanted = {
        name
        for text in texts.values()
        for name in set(re.findall(r"\w+", text)) - _defined_in(text)
    }

    def is_used(path: Path) -> bool:
        has_header = any(path.with_suffix(ending).exists() for ending in (".h", ".hpp"))
        return has_header or not _defined_in(texts[path]).isdisjoint(wanted)

    return all(is_used(path) for path in sources if path != starts[0])


def _defined_in(code: str) -> set[str]:
    pattern = r"\b(?:class|interface|record|func|fun)\s+(\w+)|\b(\w+)\s*\([^();{}]{0,500}\)\s*\{"
    names = {name for pair in re.findall(pattern, code) for name in pair if name}
    return names - {"if", "for", "while", "switch", "catch"}
