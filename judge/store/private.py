"""The .judge folder, for what is the user's own but does not belong in version control."""

from pathlib import Path


def private_folder(folder: Path) -> Path:
    """Makes it on first use."""
    if not folder.exists():
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder
