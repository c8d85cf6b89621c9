"""The .judge folder, for what is the user's own but does not belong in version control."""

from pathlib import Path


def private_folder(folder: Path) -> Path:
    """Returns the folder, after making it on first use with a .gitignore that hides it from git."""
    if not folder.exists():
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder
