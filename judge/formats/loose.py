"""Tests with no spec: pairs of files under the names that people and their tools give them."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Diagnostic, note
from judge.core.problem import Problem, ProblemFiles
from judge.core.selection import with_other_tests
from judge.core.testcases import DEFAULT_SETTINGS, TestCase, settings_for_new_inputs
from judge.core.wording import counted, shown
from judge.formats.listing import MAX_DEPTH, entries, files_below, misnamed, natural_key

FOLDERS = ("test", "tests", "samples")
NAMES = "1.in with 1.ans or 1.out, in1.txt with out1.txt, input1.txt with output1.txt, 01 with 01.a"


def bare_problem(folder: Path) -> Problem:
    """A problem with no spec and no tests yet, named after the folder."""
    folder = Path(os.path.abspath(folder))
    return Problem(folder.name, {}, (), files=ProblemFiles(folder, folder, folder / "solutions"))


def with_tests(problem: Problem, cases: list[TestCase]) -> Problem:
    """The problem's limits and checker, with these tests instead of its own."""
    usual = settings_for_new_inputs(case.settings for case in problem.tests.values())[0]
    if usual is not DEFAULT_SETTINGS:
        cases = [replace(case, settings=usual) for case in cases]
    if not problem.needs_answers:
        cases = [case if case.has_answer else case.without_answer() for case in cases]
    elif not problem.authoring.reference:
        cases = [case if case.has_answer else case.unchecked() for case in cases]
    return replace(with_other_tests(problem, cases), files=replace(problem.files, lock=None))


def tests_in(folder: Path, diagnostics: list[Diagnostic]) -> list[TestCase]:
    """The tests in a folder and below it. Refuses a folder that is missing or has none."""
    if not folder.is_dir():
        raise BadInput("there is no such folder", "give --tests a folder of tests", folder)
    if cases := _pairs(folder, MAX_DEPTH, diagnostics):
        return cases
    raise BadInput("there are no tests in this folder", f"name them like {NAMES}", folder)


def tests_near(
    source: Path, endings: Collection[str], diagnostics: list[Diagnostic]
) -> list[TestCase]:
    """The tests beside a source and in the usual test folders there.

    If there are none, the current folder is searched in the same way. `endings` are those of source
    files, by which the tests of neighbouring sources are recognised and left out.
    """
    for home in (Path(os.path.abspath(source)).parent, Path.cwd()):
        cases: dict[str, TestCase] = {}
        for name in ("", *FOLDERS):
            for case in _pairs(home / name, MAX_DEPTH if name else 1, diagnostics):
                unique = f"{name}/{case.name}" if case.name in cases else case.name
                cases[unique] = replace(case, name=unique)
        if cases:
            return _meant_for(source, list(cases.values()), endings, diagnostics)
    raise BadInput(
        f"there are no tests beside {shown(source)}, or in test/, tests/ or samples/",
        f"give -p PROBLEM or --tests DIR, or add files like {NAMES}",
    )


def _meant_for(
    source: Path, cases: list[TestCase], endings: Collection[str], diagnostics: list[Diagnostic]
) -> list[TestCase]:
    """The tests, without those that are named after another source in the same folder.

    In a contest's folder, a1.in is for a.cpp and b1.in for b.cpp.
    """

    def is_for(stem: str, case: TestCase) -> bool:
        return re.fullmatch(rf"{re.escape(stem)}[-_.]?[0-9]*", case.name, re.IGNORECASE) is not None

    if source.stem.isdigit() or not any(is_for(source.stem, case) for case in cases):
        return cases
    siblings = (os.path.splitext(entry.name) for entry in entries(source.parent))
    others = [stem for stem, ending in siblings if ending in endings and not stem.isdigit()]
    kept = [c for c in cases if is_for(source.stem, c) or not any(is_for(o, c) for o in others)]
    if len(kept) < len(cases):
        diagnostics.append(
            note(f"left out {counted(len(cases) - len(kept), 'test')} named after other sources")
        )
    return kept


def _pairs(folder: Path, depth: int, diagnostics: list[Diagnostic]) -> list[TestCase]:
    files = dict(files_below(os.path.abspath(folder), depth))
    diagnostics += filter(None, map(misnamed, files.values()))
    cases: dict[str, TestCase] = {}
    for file, path in files.items():
        name, answers = answer_names(file)
        present = [files[answer] for answer in answers if answer in files]
        if not present and name == file:  # a bare number alone may well be a compiled program
            continue
        if name in cases:
            other = os.fsdecode(os.path.basename(cases[name].input))
            cause = f"this and {other} are both the test `{name}`"
            raise BadInput(cause, "rename one", path)
        answer = present[0] if present else os.path.join(folder, answers[0])
        cases[name] = TestCase(name, path, answer, has_answer=bool(present))
    return [cases[name] for name in sorted(cases, key=natural_key)]


def answer_names(file: str) -> tuple[str, list[str]]:
    """The name of the test whose input is this file, and the names that its answer may have."""
    if file.endswith(".in"):
        return file[:-3], [f"{file[:-3]}.ans", f"{file[:-3]}.out"]
    if match := re.fullmatch(r"(.*/)?in(put)?([-_]?[0-9]+)?\.txt", file):
        folder, put, number = match.groups("")
        return file[:-4], [f"{folder}out{put}{number}.txt", f"{folder}ans{number}.txt"]
    return file, [f"{file}.a"] if file.rpartition("/")[2].isdigit() else []
