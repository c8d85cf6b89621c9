"""Finding problems: by id, by path, and from a file that belongs to one."""

import os
from pathlib import Path

from judge.core.diagnostics import BadInput
from judge.core.wording import suggestion
from judge.formats.registry import FORMATS
from judge.formats.workspace import find_workspace, upwards

_MARKERS = list(dict.fromkeys(marker for format in FORMATS for marker in format.markers))


def is_problem(folder: Path) -> bool:
    return any(
        (os.path.isdir if marker.endswith("/") else os.path.isfile)(folder / marker)
        for marker in _MARKERS
    )


def is_spec_name(name: str) -> bool:
    """Whether a file of this name declares a problem, in some format."""
    return name in _MARKERS


def find_problem(name: str, near: Path | None = None) -> Path:
    """The folder or archive for an id in the workspace, or for a path."""
    path = Path(os.path.abspath(name))
    if is_spec_name(path.name) and path.is_file():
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
    for folder in upwards(path):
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
