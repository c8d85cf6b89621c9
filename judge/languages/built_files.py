"""Checking what a build has left in its folder, which for a build script may be anything."""

import os
from collections.abc import Sequence
from pathlib import Path

from judge.core.paths import is_within
from judge.languages.language import CompileError


def check_links(folder: Path, readable: Sequence[str]) -> None:
    """Raises CompileError for a link that the judge could not safely follow, to copy the folder.

    A link may lead to anything in the folder but what it lies in, or to a file that is `readable`.
    """
    for link in (path for path in folder.rglob("*") if path.is_symlink()):
        target = os.path.realpath(link)
        if is_within(target, str(folder)):
            is_safe = os.path.exists(target) and not is_within(str(link), target)
        else:
            places = map(os.path.realpath, readable)
            is_safe = os.path.isfile(target) and any(is_within(target, one) for one in places)
        if not is_safe:
            raise CompileError(
                f"the build made the link {link.relative_to(folder)}, which leads neither to "
                "something else in its folder, nor to a file that it may read"
            )


def make_executable(folder: Path) -> None:
    """Marks all of the folder's files as executable, which the sandbox lets no linker do."""
    for path in folder.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o755)


def mentions_own_path(folder: Path) -> bool:
    """Whether a file or link in the folder has the folder's path, so that it cannot be moved."""
    return any(
        os.fsencode(folder)
        in (os.readlink(bytes(path)) if path.is_symlink() else path.read_bytes())
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    )
