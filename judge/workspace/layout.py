"""The layout of a workspace, which is the nearest folder upwards that holds problems/."""

import os
from collections import Counter
from pathlib import Path

from msgspec import Struct

from judge.core.diagnostics import BadInput
from judge.core.paths import stays_within
from judge.core.wording import printable
from judge.disk.listing import entries
from judge.formats.archives import is_archive

CONFIG = "judge.yaml"


class Workspace(Struct, frozen=True):
    """The folder that holds problems/, testdata/ and solutions/, and the places within it."""

    root: Path | None
    """The workspace's folder, or None when the judge runs outside any workspace."""

    @property
    def config(self) -> Path | None:
        """The workspace's judge.yaml, if it has one.

        Outside a workspace, this is the nearest one upwards from the current folder. Raises
        BadInput if that is not a regular file.
        """
        return nearest_config(self.root or Path.cwd())

    @property
    def place_for_config(self) -> Path:
        """The judge.yaml that counts here, or where one would have to be created."""
        return self.config or self.home / CONFIG

    @property
    def home(self) -> Path:
        """The folder in which to create problems: the workspace, or else the current folder."""
        return self.root or Path.cwd()

    @property
    def private(self) -> Path:
        """The .judge folder, for the user's own data that stays out of version control."""
        return self.home / ".judge"

    @property
    def history(self) -> Path | None:
        return self.private / "history.db" if self.root else None

    @property
    def folders(self) -> list[Path]:
        """The folders that hold the workspace's problems, tests and solutions."""
        names = ("", "problems", "testdata", "solutions")
        return [self.root / name for name in names] if self.root else []

    def testdata_of(self, problem: Path) -> Path:
        """Where a problem's tests are: in its own testdata/, or else in the workspace's."""
        own = problem / "testdata"
        return own if own.is_dir() or not self.root else self.root / "testdata" / problem.name

    @property
    def problems(self) -> list[Path]:
        listing = entries(self.root / "problems") if self.root else []
        return [Path(entry.path) for entry in listing if entry.is_dir() or is_archive(entry.name)]

    def problems_by_id(self) -> dict[str, Path]:
        """The problems that lie within the workspace, by the ids that the server gives them.

        An archive loses its ending, unless two problems would then have the same id.
        """
        inside = [path for path in self.problems if stays_within(path, self.home)]
        short = {path: path.name if path.is_dir() else path.stem for path in inside}
        shares = Counter(short.values())
        return {printable(id if shares[id] == 1 else path.name): path for path, id in short.items()}


def find_workspace(near: Path | None = None) -> Workspace:
    """The nearest workspace upwards from `near`, or else from the current folder."""
    for start in filter(None, (near, Path.cwd())):
        for folder in upwards(start):
            if os.path.isdir(folder / "problems"):
                return Workspace(folder)
    return Workspace(None)


def nearest_config(start: Path) -> Path | None:
    """The nearest judge.yaml upwards from a folder, but none above the top of a workspace."""
    for folder in upwards(start):
        path = folder / CONFIG
        if os.path.isfile(path):
            return path
        if os.path.lexists(path):
            cause = "it is not a regular file" if os.path.exists(path) else "it is a broken link"
            raise BadInput(f"cannot read the file: {cause}", "repair or remove it", path)
        if os.path.isdir(folder / "problems"):
            break
    return None


def upwards(start: Path) -> list[Path]:
    """The path, made absolute, and then each folder above it."""
    start = Path(os.path.abspath(start))
    return [start, *start.parents]
