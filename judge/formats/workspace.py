"""The workspace: the nearest folder upwards that holds problems/."""

import os
from pathlib import Path

from msgspec import Struct

from judge.core.diagnostics import BadInput
from judge.core.wording import suggestion
from judge.formats.archives import is_archive
from judge.formats.listing import entries

SPEC = "problem.yaml"
POLYGON_SPEC = "problem.xml"
CONFIG = "judge.yaml"


class Workspace(Struct, frozen=True):
    root: Path | None

    @property
    def config(self) -> Path | None:
        """Its judge.yaml. Outside a workspace, the nearest one upwards from the current folder."""
        folders = [self.root] if self.root else _upwards(Path.cwd())
        return next((folder / CONFIG for folder in folders if (folder / CONFIG).is_file()), None)

    @property
    def home(self) -> Path:
        """Where new things go. A first problem makes the current folder a workspace."""
        return self.root or Path.cwd()

    @property
    def private(self) -> Path:
        return self.home / ".judge"

    @property
    def history(self) -> Path | None:
        return self.private / "history.db" if self.root else None

    @property
    def problems(self) -> list[Path]:
        found = entries(self.root / "problems") if self.root else []
        return [Path(entry.path) for entry in found if entry.is_dir() or is_archive(entry.name)]


def find_workspace(near: Path | None = None) -> Workspace:
    """Looks upwards from `near`, and then from the current folder."""
    for start in filter(None, (near, Path.cwd())):
        for folder in _upwards(start):
            if os.path.isdir(folder / "problems"):
                return Workspace(folder)
    return Workspace(None)


def is_problem(folder: Path) -> bool:
    """A legacy ICPC package can do without a spec."""
    has_spec = any(os.path.isfile(folder / name) for name in (SPEC, POLYGON_SPEC))
    return has_spec or os.path.isdir(folder / "data" / "secret")


def find_problem(name: str, near: Path | None = None) -> Path:
    """The folder or archive for an id in the workspace, or for a path."""
    path = Path(os.path.abspath(name))
    if path.name in (SPEC, POLYGON_SPEC) and path.is_file():
        return path.parent
    if is_problem(path):
        return path
    known = {folder.name: folder for folder in find_workspace(near).problems}
    known |= {folder.name: folder for folder in find_workspace().problems}
    if name in known:
        return known[name]
    if os.path.exists(path):
        return path
    fix = suggestion(name, known) or "give the path of a problem folder, or run this in a workspace"
    raise BadInput(f"there is no problem `{name}`", fix)


def problem_around(path: Path) -> Path | None:
    """The problem that a path under its folder, or under solutions/<id>/, belongs to."""
    for folder in _upwards(path):
        if is_problem(folder):
            return folder
        beside = folder.parent.parent / "problems" / folder.name
        if folder.parent.name == "solutions" and os.path.isdir(beside):
            return beside
    return None


def problems_here() -> list[Path]:
    """The problem that the current folder is in, or else all of the workspace's."""
    if folder := problem_around(Path.cwd()):
        return [folder]
    if folders := find_workspace().problems:
        return folders
    raise BadInput(
        "there are no problems here",
        "name a problem folder, or run this in a workspace, which has them in problems/",
    )


def _upwards(start: Path) -> list[Path]:
    start = Path(os.path.abspath(start))
    return [start, *start.parents]
