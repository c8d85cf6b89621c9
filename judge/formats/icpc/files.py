"""The files of a package, as its format sees them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from judge.core.diagnostics import Diagnostic, error, warning
from judge.core.paths import stays_within
from judge.core.programs import Program
from judge.formats.listing import MAX_DEPTH, is_litter
from judge.languages.folders import substituted
from judge.parsing.fields import Field
from judge.parsing.yaml_files import YamlReader

_NAME = re.compile(r"[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,254}")


class Package:
    """A package's folder, through which readers list its files and load its programs and YAML.

    It skips what the format ignores, and adds to `diagnostics` for each bad name and each link that
    leads out of the package.
    """

    def __init__(
        self,
        folder: Path,
        reader: YamlReader,
        constants: Mapping[str, str],
        diagnostics: list[Diagnostic],
    ) -> None:
        self.folder = folder
        self.diagnostics = diagnostics
        self._reader = reader
        self._constants = constants

    def listing(self, folder: Path) -> list[Path]:
        """A folder's entries in lexicographic order, without those that the format ignores."""
        if not folder.is_dir() or not self._is_inside(folder):
            return []
        if len(folder.relative_to(self.folder).parts) > MAX_DEPTH:
            self.diagnostics.append(
                error(f"this is nested deeper than the limit of {MAX_DEPTH}", file=folder)
            )
            return []
        paths = []
        with os.scandir(folder) as entries:
            for entry in (entry for entry in entries if not is_litter(entry.name)):
                path = folder / entry.name
                if not _NAME.fullmatch(entry.name) and not entry.name.endswith(".c++"):
                    cause = "this is ignored, because the format does not allow its name"
                    self.diagnostics.append(
                        warning(cause, "use only letters, digits and _.-", path)
                    )
                elif not entry.is_symlink() or self._is_inside(path):
                    paths.append(path)
        return sorted(paths, key=lambda path: path.name)

    def programs(self, *names: str) -> list[Program]:
        """The programs in the folders of these names. Notes and loose headers are not programs."""
        paths = [path for name in names for path in self.listing(self.folder / name)]
        return [Program(path) for path in paths if not _is_auxiliary(path)]

    def program(self, name: str) -> Program | None:
        """The program that the folder of this name holds, or None if it is missing or empty.

        The folder itself is the program, but drafts of the format had it one level further down.
        """
        inside = self.listing(self.folder / name)
        if len(inside) == 1:
            return Program(inside[0])
        return Program(self.folder / name) if inside else None

    def yaml(self, *candidates: Path, with_constants: bool = False) -> Field:
        """The first of these files that exists, or else an empty map."""
        file = next((path for path in candidates if path.is_file()), None)
        if file is None or not self._is_inside(file):
            return Field(None, "", None, candidates[0], self.diagnostics)
        if not (with_constants and self._constants):
            return self._reader.read(file, self.diagnostics)
        return self._reader.read(
            file, self.diagnostics, lambda data: substituted(data, self._constants)
        )

    def _is_inside(self, path: Path) -> bool:
        is_inside = stays_within(path, self.folder)
        if not is_inside:
            self.diagnostics.append(error("this links to a file outside the package", file=path))
        return is_inside


def _is_auxiliary(path: Path) -> bool:
    return path.suffix in (".h", ".hpp", ".md", ".txt", ".yaml") or path.name == "README"
