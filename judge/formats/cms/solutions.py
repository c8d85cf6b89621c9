"""A task's sol/ folder: solutions, with what their `@check-` comments expect, and graders."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path

from judge.core.authoring import Expectation, Rule, Solution
from judge.core.programs import BuildRules, Grader
from judge.core.testcases import Group
from judge.core.verdict import Verdict
from judge.core.wording import listed, suggestion
from judge.formats.cms.folder import TaskFolder
from judge.formats.cms_graders import HEADER_ENDINGS, cms_grader
from judge.formats.cms_rules import ANY_VERDICT, ZERO, permitted_with
from judge.languages.gathering.graders import is_language_allowed
from judge.languages.reading import read_source

OFFICIAL = ("solution", "soluzione")
CHECKS: dict[str, tuple[Verdict, ...]] = {
    "accepted": (),
    "partial-score": (Verdict.PARTIAL,),
    "wrong-answer": (Verdict.WA,),
    "time-limit-exceeded": (Verdict.TLE,),
    "memory-limit-exceeded": (Verdict.MLE,),
    "runtime-error": (Verdict.RTE,),
    "zero": ZERO,
}
"""For each check, the verdicts of which one must be the worst in the subtask."""

_ANYTHING = Rule(ANY_VERDICT)
_ALL_HEADERS = tuple(ending for endings in HEADER_ENDINGS.values() for ending in endings)


def solution_files(task: TaskFolder, rules: BuildRules) -> list[Path]:
    """The official solutions, and then the others that could be submitted."""
    paths = []
    for name in task.names_in("sol", lambda path: not _is_grader_file(path)):
        if not ((language := task.catalog.by_ending(name)) and (path := task.optional_file(name))):
            continue
        if path.stem in OFFICIAL or is_language_allowed(language, rules):
            paths.append(path)
        else:
            task.warn(f"this is not judged: the task has no grader for {language.name}", file=name)
    return sorted(paths, key=lambda path: path.stem not in OFFICIAL)


def read_solutions(
    task: TaskFolder, paths: list[Path], groups: tuple[Group, ...]
) -> list[Solution]:
    return [Solution(task.source(path), _expectation(task, path, groups)) for path in paths]


def _expectation(task: TaskFolder, path: Path, groups: tuple[Group, ...]) -> Expectation:
    checks = list(dict.fromkeys(_checks(task, path, groups)))
    if not checks:
        return Expectation() if path.stem in OFFICIAL else Expectation("anything", (_ANYTHING,))
    if set(checks) == {("accepted", group) for group in groups}:
        return Expectation()
    names: dict[str, list[str]] = {}
    for check, group in checks:
        label = "no points" if check == "zero" else listed(CHECKS[check] or ["AC"])
        names.setdefault(label, []).append(group.name)
    return Expectation(
        "; ".join(f"{label} on {listed(found, 'and')}" for label, found in names.items()),
        (*(_rule(CHECKS[check], group) for check, group in checks), _ANYTHING),
        # A TLE would skip the tests that must show some other verdict.
        needs_every_test=any(CHECKS[c] and Verdict.TLE not in CHECKS[c] for c, _ in checks),
    )


def _rule(required: tuple[Verdict, ...], group: Group) -> Rule:
    return Rule(permitted_with(required), required, frozenset(group.tests), group.name)


def _checks(task: TaskFolder, path: Path, groups: tuple[Group, ...]) -> Iterator[tuple[str, Group]]:
    for number, line in enumerate(read_source(path).decode(errors="replace").split("\n"), 1):
        if not (match := re.search(r"@check-([\w-]*)(:?)(.*)", line)):
            continue
        check, colon, patterns = match.groups()
        if check not in CHECKS or not colon:
            fix = suggestion(check, CHECKS) if colon else "write it like `@check-accepted: *`"
            task.warn(f"`@check-{check}` is not understood", fix, str(path), number)
            continue
        for pattern in patterns.removesuffix("*/").split():
            wildcards = "".join(c if c in "*?" else escape(c) for c in pattern)
            found = [group for group in groups if fnmatchcase(group.name, wildcards)]
            if not found:
                task.warn(f"no subtask is called `{pattern}`", "", str(path), number)
            yield from ((check, group) for group in found)


def _is_grader_file(path: Path) -> bool:
    return path.stem in ("grader", "stub") or path.name.endswith(HEADER_ENDINGS["pascal"])


def read_graders(task: TaskFolder, stems: tuple[str, ...]) -> Iterator[Grader]:
    """A grader for each language that has a file in sol/ with one of the stems; the first wins."""
    entries = {
        language.id: (language, path)
        for stem in reversed(stems)
        for path in task.files_called(f"sol/{stem}")
        if (language := task.catalog.by_ending(path.name))
    }
    for language, path in entries.values():
        headers = task.files_in("sol", lambda one: one.name.endswith(_ALL_HEADERS))
        if grader := cms_grader(task.name, language, path, headers):
            yield grader
        else:
            task.warn(f"graders in {language.name} are not supported", file=str(path))
