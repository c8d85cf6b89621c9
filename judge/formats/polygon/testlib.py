"""What a package's checker does with testlib.h, which problem.xml does not say."""

import re
from pathlib import Path

from judge.core.programs import Program
from judge.languages.imports import without_comments_and_strings
from judge.languages.reading import read_source


def takes_group(checker: Program, include_folders: list[Path]) -> bool:
    """Whether the checker takes `--testset` and `--group`.

    Before 2022, testlib.h took a fourth argument for a report file, and refused a sixth.
    """
    if not _mentions(checker.path, "registerTestlibCmd"):
        return False
    headers = (folder / "testlib.h" for folder in (checker.path.parent, *include_folders))
    header = next((path for path in headers if path.is_file()), None)
    return header is not None and b"checker.setGroup(" in read_source(header)


def reads_group(checker: Program) -> bool:
    return _mentions(checker.path, r"checker\s*\.\s*(?:group|testset)|get(?:Group|Testset)")


def gives_points(checker: Program) -> bool:
    return _mentions(checker.path, "quitp")


def _mentions(source: Path, pattern: str) -> bool:
    text = read_source(source).decode(errors="replace") if source.is_file() else ""
    return re.search(rf"\b(?:{pattern})\b", without_comments_and_strings(text)) is not None
