"""A task's folder: its settings, and its files and programs, which are found by their names."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Refusal, error, warning
from judge.core.paths import link_error
from judge.core.programs import Program
from judge.core.wording import listed
from judge.disk.listing import entries
from judge.formats.format import ProblemFolder
from judge.formats.python2 import is_python2
from judge.formats.sharing import shared_folder
from judge.languages.language import is_binary
from judge.languages.reading import read_source, start_of
from judge.parsing.fields import Field

_CODE_FOLDERS = ("gen", "check", "cor", "sol")
"""The folders whose files may be links to those that the tasks of a contest share."""
_CONSTRAINTS = ("gen/limiti.yaml", "gen/constraints.yaml", "gen/gen.toml")
_FORKS = rb"subprocess|multiprocessing|ProcessPool|\b(?:system|popen|fork)\b"
NOT_PROGRAMS = (".h", ".hpp", ".o")


class TaskFolder:
    """A task's folder and spec, shared by the readers of its parts, with `error` and `warn`."""

    def __init__(self, folder: ProblemFolder, spec: Field) -> None:
        self.path = folder.path
        self.catalog = folder.catalog
        self.diagnostics = folder.diagnostics
        self.spec = spec
        self.is_for_task_maker = spec.file.name in ("task.yaml.orig", "task.toml")
        """Whether to follow task-maker where it differs from CMS, which never reads this file."""
        self.name = self.path.name
        if not self.is_for_task_maker:
            self.name = self.text("name", "nome_breve") or self.name

    def field(self, *names: str) -> Field:
        """The first of these keys that the spec has. Many have an Italian name too."""
        return next((self.spec[name] for name in names if self.spec[name]), self.spec[names[0]])

    def text(self, *names: str) -> str:
        """The value of the first of these keys that the spec has, which may be left empty."""
        field = self.field(*names)
        return "" if field.is_empty else field.text()

    def error(self, cause: str, fix: str = "", file: str = "", line: int | None = None) -> None:
        self.diagnostics.append(error(cause, fix, self._place(file), line))

    def warn(self, cause: str, fix: str = "", file: str = "", line: int | None = None) -> None:
        self.diagnostics.append(warning(cause, fix, self._place(file), line))

    def file(self, name: str) -> Path | None:
        """The path of a file in the task, if it exists. Refuses a link that may not be followed."""
        path = self.path / name
        if not os.path.isfile(path):
            return None
        is_code = name.partition("/")[0] in _CODE_FOLDERS
        if refused := link_error(path, self.path, self.shared_folder if is_code else None):
            raise Refusal([refused])
        return path

    def optional_file(self, name: str) -> Path | None:
        """A file that the task can do without. For a link that may not be followed, it warns."""
        with self.forgiving():
            return self.file(name)
        return None

    @contextmanager
    def forgiving(self) -> Iterator[None]:
        """Turns a refusal into a warning, while something is read that no verdict depends on."""
        try:
            yield
        except Refusal as refusal:
            for one in refusal.diagnostics:
                cause = f"{one.message}, so it is left out"
                self.diagnostics.append(warning(cause, one.fix, one.file, one.line))

    def names_in(self, folder: str, is_wanted: Callable[[Path], object]) -> list[str]:
        names = (f"{folder}/{entry.name}" for entry in entries(self.path / folder))
        return [name for name in names if is_wanted(Path(name))]

    def files_in(self, folder: str, is_wanted: Callable[[Path], object]) -> list[Path]:
        return list(filter(None, map(self.file, self.names_in(folder, is_wanted))))

    def files_called(self, name: str) -> list[Path]:
        """The files that have this name with any ending, or with none."""
        folder, stem = os.path.split(name)
        return self.files_in(folder, lambda path: path.stem == stem)

    def program(self, *names: str) -> Program | None:
        """The program that has the first of these names, with any ending.

        A source is preferred to a binary, which may be for another machine. But of several sources,
        only the binary shows which one CMS ran.
        """
        by_name = [self._candidates(name) for name in names]
        for name, candidates in zip(names, by_name, strict=True):
            sources = [one for one in candidates if self.catalog.by_ending(one)]
            present = {os.path.realpath(path): path for path in map(self.file, sources) if path}
            if len(present) > 1:
                if binary := self.file(name):
                    return self._without_ending(binary)
                both = listed((path.name for path in present.values()), "and")
                cause = f"{both} have the same role"
                raise BadInput(cause, "keep one", self.path / os.path.dirname(name))
            if present:
                return self.source(present.popitem()[1])
        others = sorted(chain(*by_name), key=lambda one: bool(Path(one).suffix))
        if path := next(filter(None, map(self.file, others)), None):
            return Program(path) if path.suffix else self._without_ending(path)
        for link in (self.path / one for one in others if os.path.islink(self.path / one)):
            raise BadInput(f"this links to {link.readlink()}, which is not a file", file=link)
        return None

    def source(self, path: Path) -> Program:
        return Program(path, "python2" if is_python2(path) else None)

    def tool(self, program: Program) -> Program:
        """A generator or a validator, set up as task-maker runs it.

        It has the task's constraints beside it, and may start processes. A first line that asks
        for Python 2 counts only if judge.yaml defines that language.
        """
        if program.path.suffix == ".py" and not program.language:
            asks_for_two = b"python2" in _first_line(program.path)
            is_forced = asks_for_two and "python2" not in self.catalog.languages
            program = replace(program, language="python" if is_forced else None)
        # A Python program that may fork gets no warm start, and so is several times slower.
        may_fork = program.path.suffix != ".py" or re.search(_FORKS, read_source(program.path))
        return replace(program, data_files=self._constraints, may_fork=bool(may_fork))

    @cached_property
    def shared_folder(self) -> Path | None:
        return shared_folder(self.path, "task.yaml*")

    @cached_property
    def _constraints(self) -> tuple[Path, ...]:
        return tuple(filter(None, map(self.optional_file, _CONSTRAINTS)))

    def _candidates(self, name: str) -> list[str]:
        folder, stem = os.path.split(name)
        return self.names_in(
            folder, lambda one: one.stem == stem and one.suffix not in NOT_PROGRAMS
        )

    def _without_ending(self, path: Path) -> Program:
        """A binary, or a script in the language that its first line names."""
        if is_binary(path):
            return Program(path)
        words = _first_line(path).decode(errors="replace").split()
        names = ("bash" if word.endswith("/sh") else word.removeprefix("#!") for word in words)
        language = next(filter(None, map(self.catalog.run_by, names)), None)
        return Program(path, language.id if language else None)

    def _place(self, file: str) -> Path:
        return self.path / file if file else self.spec.file


def _first_line(path: Path) -> bytes:
    return start_of(path, 200).partition(b"\n")[0]
