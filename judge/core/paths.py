"""Whether one path is inside another."""

import os

from judge.core.diagnostics import StrPath


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it. Both must be real paths, free of links."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def stays_within(path: StrPath, folder: StrPath) -> bool:
    """Whether the path is still in the folder once every link has been followed."""
    return is_within(os.path.realpath(path), os.path.realpath(folder))
