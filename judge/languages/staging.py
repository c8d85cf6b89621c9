"""Collecting what a build may see: the source, and the headers or modules that it names."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from judge.core.diagnostics import BadInput
from judge.core.limits import MIB
from judge.core.paths import is_within
from judge.core.programs import Program
from judge.core.wording import size
from judge.languages import jvm
from judge.languages.imports import SCANNERS
from judge.languages.language import Language
from judge.parsing.text import normalised
from judge.store.cache import fingerprint

MAX_SOURCE_BYTES = 16 * MIB
MAX_FILES = 1000

GUARDS = Path(__file__).with_name("jury")
_KIT = Path(__file__).parents[1] / "kit.py"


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
    has_data_files: bool = False
    """Whether the program may have files that it expects to find in its working folder."""

    @property
    def identity(self) -> str:
        """A fingerprint of the files and of how they are to be built."""
        contents = {path: sha256(text).hexdigest() for path, text in sorted(self.files.items())}
        return fingerprint(contents, self.main, self.others, self.entry, self.include)

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
            if content.startswith(b"#!") or name in ("build", "run"):
                (folder / name).chmod(0o755)


def start_of(path: str | Path, count: int) -> bytes:
    """The first `count` bytes of a file. Raises BadInput unless it is a readable regular file."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # a named pipe would never open
            raise BadInput("cannot read the file: it is not a regular file", file=path)
        with open(path, "rb") as source:
            return source.read(count)
    except OSError as failure:
        raise BadInput(f"cannot read the file: {failure.strerror}", file=path) from None


def read_source(path: str | Path, *, raw: bool = False) -> bytes:
    """The content of a source file, normalised unless `raw`. Refuses one that is too large."""
    return _as_source(start_of(path, MAX_SOURCE_BYTES + 1), path, raw)


def text_of(program: Program) -> bytes:
    """The normalised text of a program that is not a folder."""
    if program.text is None:
        return read_source(program.path)
    return _as_source(program.text, program.path, raw=False)


def _as_source(content: bytes, path: str | Path, raw: bool) -> bytes:
    if len(content) > MAX_SOURCE_BYTES:
        raise BadInput(f"the source is over the limit of {size(MAX_SOURCE_BYTES)}", file=path)
    try:
        return content if raw else normalised(content)
    except UnicodeError:
        raise BadInput("the file is not valid UTF-16 or UTF-32", "save it as UTF-8", path) from None


def stage(
    program: Program,
    language: Language,
    include: Sequence[str],
    protected: Sequence[str],
    jury: bool,
) -> StagedFiles:
    """The files for building a one-file program: its text, and the headers or modules it names.

    `protected` has the real paths that only a source within them may take files from.
    """
    source = program.path
    # A text in memory lies in no folder, and so must not count as lying in a protected one.
    folder = os.path.realpath(source.parent) if program.text is None else os.sep
    main = os.path.join(folder, source.name)
    found = _Search(main, language, include, protected, program.is_alone).run(text_of(program))
    local = [path for path, (root, _) in found.items() if root is None]
    top = os.path.commonpath([os.path.dirname(path) for path in local])

    def place(path: str, root: str | None) -> str:
        if root is None:
            return os.path.relpath(path, top)
        return f".include/{include.index(root)}/{os.path.relpath(path, root)}"

    files = {place(path, root): content for path, (root, content) in found.items()}
    content = files.pop(place(main, None))
    name = place(os.path.join(os.path.dirname(main), _file_name(source, language, content)), None)
    files[name] = content
    guard = guard_files(language) if jury else {}
    files = guard | files
    if language.imports == "javascript":
        files["package.json"] = b"{}\n"  # or Node looks for one further up
    roots = {root for root, _ in found.values()}
    folders = tuple(f".include/{index}" for index, root in enumerate(include) if root in roots)
    return StagedFiles(files, name, folders, tuple(guard))


def _file_name(source: Path, language: Language, content: bytes) -> str:
    if language.rename:
        return language.rename
    if language.imports == "java":
        usual = source.stem if source.stem.isidentifier() else "Main"
        return (jvm.public_class(content.decode(errors="replace")) or usual) + ".java"
    stem, ending = source.stem, source.suffix
    if language.extensions and ending not in language.extensions:
        ending = language.extensions[0]
    if language.imports == "python" and stem in (*sys.stdlib_module_names, "judge", "judge_guard"):
        stem += "_"  # or it would import itself
    stem = stem if stem.isprintable() else "main"
    return (stem.lstrip("-@") or "main") + ending  # a compiler would take those for an option


def guard_files(language: Language) -> dict[str, bytes]:
    return {name: _guard_file(name) for name in language.guard.files}


def _guard_file(name: str) -> bytes:
    if name == "judge/__init__.py":
        return b""
    return read_source(_KIT if name == "judge/kit.py" else GUARDS / name)


class _Search:
    """A search for the files that a source includes or imports, directly or not."""

    def __init__(
        self,
        main: str,
        language: Language,
        include: Sequence[str],
        protected: Sequence[str],
        is_alone: bool,
    ) -> None:
        self._is_alone = is_alone
        self._main = main
        self._scanner = SCANNERS.get(language.imports)
        self._include = include if language.imports == "c" else ()
        self._protected = protected

    def run(self, text: bytes) -> dict[str, tuple[str | None, bytes]]:
        """Maps the path of each file found to its include folder, if any, and its content."""
        found: dict[str, tuple[str | None, bytes]] = {self._main: (None, text)}
        queue = [self._main]
        for path in queue:
            for named, root in self._named_by(path, *found[path]):
                if named not in found:
                    found[named] = (root, read_source(named))
                    queue.append(named)
                if len(found) > MAX_FILES:
                    cause = f"the source names more than the limit of {MAX_FILES:,} files"
                    raise BadInput(cause, file=self._main)
        return found

    def _named_by(
        self, path: str, root: str | None, content: bytes
    ) -> Iterator[tuple[str, str | None]]:
        if self._scanner is None:
            return
        names = self._scanner.scan(content.decode(errors="replace"), path, self._main)
        for name, look_beside in sorted(set(names)):
            has_neighbours = root is not None or not self._is_alone
            places = [(os.path.dirname(path), root)] if look_beside and has_neighbours else []
            for folder, folder_root in places + [(other, other) for other in self._include]:
                candidate = os.path.normpath(os.path.join(folder, name))
                if not os.path.isabs(name) and self._may_take(candidate, folder_root):
                    yield candidate, folder_root
                    break

    def _may_take(self, path: str, root: str | None) -> bool:
        if self._scanner is None or not os.path.isfile(path):
            return False
        real = os.path.realpath(path)
        off_limits = [place for place in self._protected if is_within(real, place)]
        if root is not None and not is_within(path, root):
            return False
        if root is not None and not off_limits:
            return True
        return real.endswith(self._scanner.endings) and all(
            is_within(self._main, place) for place in off_limits
        )
