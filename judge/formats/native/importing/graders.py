"""The graders of a package that is imported, which it may have as files added to each solution."""

import os
import re
from pathlib import Path

from judge.core.programs import Grader
from judge.formats.bundle import Bundle
from judge.formats.drivers import is_driver
from judge.languages.folders import files_of, substituted
from judge.languages.reading import read_source

_DEFINES_MAIN = rb"\bint\s+main\s*\("
_ENTRY_POINTS = {
    "c": (r".*\.c", _DEFINES_MAIN),
    "cpp": (r".*\.(cpp|cc|cxx)", _DEFINES_MAIN),
    "python3": (r"(main|__main__)\.py", rb"(?m)^\s*(import|from)\s+solution\b"),
}
"""By language, the name and some content of a file that works as well when it is called grader."""


def graders_of(bundle: Bundle) -> dict[str, dict[str, bytes]]:
    """The files of each grader, by its language's id.

    A native problem refuses a language that has no grader. So added files become graders only if
    all of them can, and they cover the package's solutions.
    """
    problem, rules = bundle.problem, bundle.problem.policy.build_rules
    graders = {grader.language: _with_usual_entry(grader) for grader in rules.graders}
    for code, folder in rules.additions:
        paths = files_of(folder, problem.files.folder)
        files = {n: substituted(read_source(path), problem.constants) for n, path in paths.items()}
        graders[code] = _as_grader(code, files)
    solutions = (bundle.programs.get(solution.program) for solution in problem.authoring.solutions)
    codes = {staged.language.package_code for staged in solutions if staged}
    if not rules.needs_grader and not (all(graders.values()) and codes <= graders.keys()):
        return {}
    return {code.replace("python3", "python"): files for code, files in graders.items()}


def added_names(bundle: Bundle, code: str) -> list[str]:
    """The names of the files that the package adds to each solution in this language."""
    folder = dict(bundle.problem.policy.build_rules.additions).get(code)
    return list(files_of(folder)) if folder else []


def _with_usual_entry(grader: Grader) -> dict[str, bytes]:
    """The grader's files with its entry point called grader, or none if that cannot be done."""
    files = dict(grader.files)
    if grader.is_optional or grader.entry is None:
        return {}
    return files if grader.entry.lower() == "grader" else _as_grader(grader.language, files)


def _as_grader(code: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """The added files with their entry point called grader, or none if that cannot be done."""
    own = {name: content for name, content in files.items() if not is_driver(content)}
    has_grader = any(Path(name).stem.lower() == "grader" for name in own)
    if has_grader and (own != files or code in ("go", "csharp")):
        return own
    if code not in _ENTRY_POINTS:
        return {}
    name_pattern, text_pattern = _ENTRY_POINTS[code]
    entries = [n for n in own if re.fullmatch(name_pattern, n) and re.search(text_pattern, own[n])]
    if len(entries) != 1:
        return {}
    renamed = "grader" + os.path.splitext(entries[0])[1]
    if renamed != entries[0] and renamed in own:
        return {}
    return {renamed if name == entries[0] else name: content for name, content in own.items()}
