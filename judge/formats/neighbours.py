"""Leaving out the loose tests that are named after another source than the one being judged."""

import os
import re
from collections.abc import Callable, Collection
from pathlib import Path

from judge.core.diagnostics import Diagnostic, note
from judge.core.testcases import TestCase
from judge.core.wording import counted
from judge.formats.listing import entries
from judge.formats.pairing import competitest_source, has_usual_name


def meant_for(
    source: Path, cases: list[TestCase], endings: Collection[str], diagnostics: list[Diagnostic]
) -> list[TestCase]:
    """The tests, without those that are named after another source in the same folder.

    In a contest's folder, a1.in is for a.cpp and b1.in for b.cpp. But if a.cpp has no tests of its
    own, it may be a second solution to b. b_input0.txt is always for b.cpp alone.
    """
    own = {case.name for case in cases if case.input_file is None or _is_for(source.stem, case)}
    siblings = (os.path.splitext(entry.name) for entry in entries(source.parent))
    others = [stem for stem, ending in siblings if ending in endings]

    def is_for_another(case: TestCase) -> bool:
        if case.name in own or (not own and has_usual_name(_file_name(case))):
            return False
        return any(_is_for(other, case) for other in others)

    return _without(is_for_another, cases, diagnostics)


def _is_for(stem: str, case: TestCase) -> bool:
    """Whether a test is named after the source with this stem. 1.in is not named after 1.cpp."""
    if stem.isdigit():
        return _competitest_source(case) == stem
    file = _file_name(case)
    name, word = (case.name, "") if has_usual_name(file) else (file, "[-_.]in(?:p|put)?")
    pattern = rf"{re.escape(stem)}{word}[-_.]?[0-9]*" + (r"(?:\.txt)?" if word else "")
    return name.lower().startswith(stem.lower()) and bool(re.fullmatch(pattern, name, re.I))


def competitest_pairs_for(
    source: Path, cases: list[TestCase], diagnostics: list[Diagnostic]
) -> list[TestCase]:
    """The tests without b_input0.txt and its like, if the source a.cpp has an a_input0.txt."""
    if source.stem not in map(_competitest_source, cases):
        return cases
    wanted = (None, source.stem)
    return _without(lambda case: _competitest_source(case) not in wanted, cases, diagnostics)


def _competitest_source(case: TestCase) -> str | None:
    return competitest_source(_file_name(case))


def _without(
    is_for_another: Callable[[TestCase], bool], cases: list[TestCase], diagnostics: list[Diagnostic]
) -> list[TestCase]:
    kept = [case for case in cases if not is_for_another(case)]
    if len(kept) < len(cases):
        diagnostics.append(
            note(f"left out {counted(len(cases) - len(kept), 'test')} named after other sources")
        )
    return kept


def _file_name(case: TestCase) -> str:
    return os.path.basename(case.input_file or "")
