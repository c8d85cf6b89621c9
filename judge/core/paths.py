"""Paths, as text."""


def is_within(path: str, folder: str) -> bool:
    """Both must be real paths. A folder is within itself."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")
