"""Laying out what a build may see: the source, and the headers or modules that it names."""

import os
import sys
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.cache.cache import fingerprint
from judge.core.paths import is_within
from judge.core.programs import Program
from judge.languages.gathering.imports import java_package, public_class
from judge.languages.gathering.search import LeftOut, Scope, Search
from judge.languages.language import Language
from judge.languages.reading import read_source, text_of

GUARDS = Path(__file__).parents[1] / "jury"
_KIT = Path(__file__).parents[2] / "kit.py"
_MISSING_INCLUDE = b"#include <stdint.h>\n#line 1\n"
_PC_EXIT = b"return PC_BASE_EXIT_CODE + (r - _partially);"
_DISTINCT_PC_EXIT = (
    b"return (r > _pc(0) && r <= _pc(8) ? 50 : PC_BASE_EXIT_CODE) + (r - _partially);"
)


class StagedFiles(Struct, frozen=True):
    """The files that one build may see, held in memory. `write` puts them in the build's folder."""

    files: dict[str, bytes]
    """The content of each file, by its path in the build's folder."""
    main: str
    include: tuple[str, ...] = ()
    guard: tuple[str, ...] = ()
    """The names of the files that belong to the language's guard."""
    others: tuple[str, ...] = ()
    """More sources to pass to the compiler."""
    entry: str = ""
    """The class to start, if one was named."""
    binary: str = "main"
    """The name under which a compiled program is started."""
    has_data_files: bool = False
    """Whether the program may have files that it expects to find in its working folder."""
    grader: tuple[str, ...] = ()
    """The names of the files of the problem's grader. If there are any, `main` is among them."""
    solution: str = ""
    """The solution's own main file, if `main` is a grader's."""
    left_out: tuple[LeftOut, ...] = ()
    """The files that the sources name but may not use, kept to explain a failed build."""
    origins: dict[str, str] = {}
    """Where each file was copied from. Only messages depend on this, and no build does."""
    cargo_project: bytes = b""
    """The encoded `CargoProject`, if the program is part of one."""

    @property
    def identity(self) -> str:
        """A fingerprint of the files and of how they are to be built."""
        contents = {path: sha256(text).hexdigest() for path, text in sorted(self.files.items())}
        how = (self.main, self.others, self.entry, self.binary, self.include, self.cargo_project)
        return fingerprint(contents, *how)

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
            if content.startswith(b"#!") or name in ("build", "run"):
                (folder / name).chmod(0o755)


def stage(program: Program, language: Language, scope: Scope, jury: bool) -> StagedFiles:
    """The files for building a one-file program: its text, and the headers or modules it names."""
    source, text, is_in_memory = program.path, text_of(program), program.text is not None
    # A text in memory has no folder, and must not get the rights of a protected one.
    folder = os.sep if is_in_memory else os.path.realpath(source.parent)
    main = os.path.join(folder, source.name)
    found = Search(main, language, replace(scope, root=main) if is_in_memory else scope)
    found.run({main: text})
    ways = (*found.include_folder_of.items(), *found.second_ways)
    local = [path for path, way in ways if not way]
    top = os.path.commonpath([*map(os.path.dirname, local), *found.passed])
    files, include, origins = laid_out(found, scope, top)
    del files[os.path.relpath(main, top)], origins[os.path.relpath(main, top)]
    name = _file_name(source, language, text)
    if language.imports == "java":
        origins = {_by_package(path, files[path]): origin for path, origin in origins.items()}
        files = {_by_package(path, content): content for path, content in files.items()}
    else:
        name = os.path.relpath(os.path.join(folder, name), top)
        files |= fillers(found.passed, local, top)
    guard = guard_files(language) if jury else {}
    files = guard | files | {name: text}
    if language.imports == "javascript":
        files["package.json"] = b"{}\n"  # or Node looks for one further up
    return StagedFiles(
        files,
        name,
        include,
        tuple(guard),
        has_data_files=found.needs_working_folder,
        # Someone who submits to the server must not learn which files exist there.
        left_out=() if is_in_memory else found.left_out,
        origins=guard_origins(guard) | origins | {name: main},
    )


def laid_out(
    found: Search, scope: Scope, top: str
) -> tuple[dict[str, bytes], tuple[str, ...], dict[str, str]]:
    """A search's files by their paths in the build's folder, its include folders, and its origins.

    `top` is the folder that becomes the build's.
    """
    places = include_places(scope.include_folders)

    def place(path: str, include_folder: str | None) -> str:
        if include_folder is None:
            return os.path.relpath(path, top)
        return f"{places[include_folder]}/{os.path.relpath(path, include_folder)}"

    files = {}
    for path, way in found.second_ways:  # a second copy would get past `#pragma once`
        first, second = place(path, found.include_folder_of[path]), place(path, way)
        way_back = os.path.relpath(first, os.path.dirname(second) or ".")
        files[second] = os.fsencode(f'#include "{way_back}"\n')
    origins = {place(path, way): path for path, way in found.include_folder_of.items()}
    files |= {name: found.contents[path] for name, path in origins.items()}
    used = {*found.include_folder_of.values(), *(way for _, way in found.second_ways)}
    return files, tuple(name for path, name in places.items() if path in used), origins


def include_places(folders: tuple[str, ...]) -> dict[str, str]:
    """Where each of the include folders is in the build's folder."""
    return {path: f".include/{index}" for index, path in enumerate(folders)}


def guard_files(language: Language) -> dict[str, bytes]:
    origins = guard_origins(names := language.guard.files)
    return {name: read_source(origins[name]) if name in origins else b"" for name in names}


def guard_origins(names: Iterable[str]) -> dict[str, str]:
    """Where the judge keeps these files of a guard. The package `judge` is an empty stand-in."""
    stored = (name for name in names if name != "judge/__init__.py")
    return {name: str(_KIT if name == "judge/kit.py" else GUARDS / name) for name in stored}


def with_working_testlib(staged: StagedFiles) -> StagedFiles:
    """The files, with two faults mended in any testlib.h.

    Swapping in a newer testlib.h would not do, because generators might then print different tests.
    """
    headers = (name for name in staged.files if os.path.basename(name) == "testlib.h")
    mended = {name: _mended_testlib(staged.files[name]) for name in headers}
    return replace(staged, files=staged.files | mended) if mended else staged


def _mended_testlib(text: bytes) -> bytes:
    # Versions from 2020 to 2023 rely on other headers to declare this, which they did until GCC 13.
    if b"uint64_t" in text and b"stdint" not in text:
        text = _MISSING_INCLUDE + text
    # `_pc(1)` to `_pc(8)` would exit with the codes of other verdicts, such as a wrong answer.
    return text.replace(_PC_EXIT, _DISTINCT_PC_EXIT)


def _by_package(path: str, content: bytes) -> str:
    """The path at which the compiler looks for a Java file, wherever the user keeps it."""
    package = java_package(content.decode(errors="replace"))
    return os.path.join(package, os.path.basename(path))


def fillers(folders: set[str], paths: list[str], top: str) -> dict[str, bytes]:
    """A placeholder file for each folder that would otherwise be empty, and so not exist."""
    empty = (folder for folder in folders if not any(is_within(path, folder) for path in paths))
    return {os.path.relpath(f"{folder}/.keep", top): b"" for folder in sorted(empty)}


def _file_name(source: Path, language: Language, content: bytes) -> str:
    if language.rename:
        return language.rename
    if language.imports == "java":
        usual = source.stem if source.stem.isidentifier() else "Main"
        return (public_class(content.decode(errors="replace")) or usual) + ".java"
    stem, ending = source.stem, source.suffix
    if language.extensions and ending not in language.extensions:
        ending = language.extensions[0]
    if language.imports == "python" and stem in (*sys.stdlib_module_names, "judge", "judge_guard"):
        stem += "_"  # or it would import itself
    stem = stem if stem.isprintable() else "main"
    return (stem.lstrip("-@") or "main") + ending  # a compiler would take those for an option
