"""A problem with its tests made and its programs staged, and the files that it is turned into."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct

from judge.core.diagnostics import BadInput
from judge.core.problem import Problem
from judge.core.programs import Program
from judge.formats.archives import is_archive
from judge.languages.folders import files_of
from judge.languages.language import Language
from judge.languages.staging import Stage
from judge.store.atomic import replacing, unique_name
from judge.store.blobs import Blob


class Staged(Struct, frozen=True):
    stage: Stage
    language: Language
    main_class: str = ""

    def files(self, *, guarded: bool = False) -> dict[str, bytes]:
        """With the headers from include folders among the rest."""
        left_out = ("package.json", *(() if guarded else self.stage.guard))
        return {
            name.split("/", 2)[2] if name.startswith(".include/") else name: content
            for name, content in self.stage.files.items()
            if name not in left_out
        }

    def portable(self, name: str) -> tuple[str, dict[str, bytes]]:
        """Its name, and its files from the folder that it goes in. With several files it is a
        folder, whose main file has the name that judges look for."""
        files, main = self.files(), self.stage.main
        stem, ending = os.path.splitext(name)
        if len(files) == 1 and self.language.imports != "java" and ending:
            return name, {name: files[main]}
        usual = os.path.join(os.path.dirname(main), "main" + os.path.splitext(main)[1])
        if self.language.extensions and not self.language.joins_sources and usual not in files:
            files[usual] = files.pop(main)
        if len(files) == 1 and os.path.basename(main) == name:
            return name, {name: files[main]}
        return stem, {f"{stem}/{file}": content for file, content in files.items()}


class Bundle(Struct, frozen=True):
    problem: Problem
    tests: dict[str, tuple[Blob, Blob]]
    programs: dict[Program, Staged]
    """Those in a language that is known."""
    outputs: dict[Program, dict[str, str]]
    """For a solution that is a set of outputs: the path of each, by test."""

    def files_of(
        self, program: Program, name: str, renamed: Mapping[str, str]
    ) -> tuple[str, dict[str, bytes]]:
        """As `Staged.portable`. `renamed` has the tests' new names, which outputs must follow. A
        program in an unknown language is copied as it is."""
        if program in self.programs:
            return self.programs[program].portable(name)
        if program in self.outputs:
            name = os.path.splitext(name)[0]
            paths = {
                f"{renamed[test]}.out": Path(path) for test, path in self.outputs[program].items()
            }
        elif program.path.is_dir():
            paths = files_of(program.path, self.problem.folder)
        else:
            return name, {name: program.path.read_bytes()}
        return name, {f"{name}/{file}": path.read_bytes() for file, path in paths.items()}


class Tree:
    """The files to write, and what was lost on the way."""

    def __init__(self) -> None:
        self.files: dict[str, bytes | str] = {}
        """Content, or the path of a file to copy."""
        self.losses: list[str] = []
        self.renamed: dict[str, str] = {}
        """What each test is called here."""

    def lose(self, what: str) -> None:
        if what not in self.losses:
            self.losses.append(what)

    def add(self, folder: str, files: dict[str, bytes]) -> None:
        self.files |= {os.path.join(folder, name): content for name, content in files.items()}

    def add_yaml(self, name: str, data: dict[str, Any]) -> None:
        text = yaml.safe_dump(data, sort_keys=False, allow_unicode=True, default_flow_style=None)
        block = yaml.safe_dump(data, sort_keys=False, allow_unicode=True)
        self.files[name] = (block if text.startswith("{") and data else text).encode()

    def write(self, target: Path) -> None:
        """All at once or not at all, as a folder or, by its ending, a zip file."""
        check_free(target)
        if is_archive(target.name):
            self._write_zip(target)
            return
        draft = target.with_name(f".{unique_name()}.tmp")
        try:
            for name, content in self.files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(_bytes(content))
                (draft / name).chmod(_mode(name))
            draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _write_zip(self, target: Path) -> None:
        import zipfile

        with replacing(target) as stream, zipfile.ZipFile(stream, "w") as archive:
            for name, content in self.files.items():
                entry = zipfile.ZipInfo(f"{target.stem}/{name}")
                entry.external_attr = (0o100000 | _mode(name)) << 16
                archive.writestr(entry, _bytes(content), zipfile.ZIP_DEFLATED)


def check_free(target: Path) -> None:
    if os.path.lexists(target):
        raise BadInput("this exists already", "remove it, or choose another place with -o", target)


def _bytes(content: bytes | str) -> bytes:
    return content if isinstance(content, bytes) else Path(content).read_bytes()


def _mode(name: str) -> int:
    return 0o755 if os.path.basename(name) in ("build", "run") else 0o644
