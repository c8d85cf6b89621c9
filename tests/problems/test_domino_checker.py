"""The domino checker, with one test for each way of being wrong."""

import subprocess
import sys

import pytest

from tests.support import ROOT

TILING = "1 1 2 3\n4 4 2 3\n"
NONE = "Impossible!\n"


@pytest.fixture
def check_files(tmp_path):
    def run(*texts):
        files = dict(zip(("in", "out", "ans"), texts, strict=True))
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        command = [sys.executable, ROOT / "problems/domino-tiling/checker.py", *files]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stderr

    return run


@pytest.fixture
def check(check_files):
    """Checks the second of two cases, a board of 2 by 4."""
    return lambda output, answer=TILING: check_files("2\n1 1\n2 4\n", NONE + output, NONE + answer)


@pytest.mark.parametrize(
    "output", [TILING, "8 7 6 5\n8 7 6 5\n", "8 7 6 5 8 7 6 5", "1 2 2 3\r\n1 4 4 3"]
)
def test_any_valid_tiling_is_accepted(check, output):
    assert check(output) == (0, "")


WRONG = {
    "label too small": ("1 1 2 3\n4 4 2 0", "label at row 2, column 4 is 0, outside 1..8"),
    "label too large": ("9 9 2 3\n4 4 2 3", "label at row 1, column 1 is 9, outside 1..8"),
    "label not an integer": ("1 1 2.0 3\n4 4 2 3", "label at row 1, column 3 should be an integer"),
    "label on one cell": ("1 1 2 3\n4 5 2 3", "label 4 is on only one cell: row 2, column 1"),
    "label on four cells": (
        "1 1 2 3\n1 1 2 3",
        "more than two cells: the third is row 2, column 1",
    ),
    "cells apart": ("1 2 1 3\n4 2 4 3", "not share an edge: row 1, column 1 and row 1, column 3"),
    "cells diagonal": (
        "1 2 3 3\n2 1 4 4",
        "not share an edge: row 1, column 2 and row 2, column 1",
    ),
    "cells round the edge": ("1 1 2 3\n3 4 2 4", "row 1, column 4 and row 2, column 1"),
    "cross": (
        "1 1 2 2\n3 3 4 4",
        "four dominoes meet at the point between rows 1 and 2, columns 2 and 3",
    ),
    "impossible": (NONE, "a tiling exists, but the output says Impossible!"),
    "too little": ("1 1 2 3\n4 4", "ends too soon, without the label at row 2, column 3"),
    "nothing": ("", "ends too soon, without the label at row 1, column 1"),
    "too much": (TILING + "5", 'expected the end of the output, found "5"'),
}


@pytest.mark.parametrize("way", WRONG)
def test_a_fault_is_named_with_its_case_and_cell(check, way):
    output, says = WRONG[way]
    code, message = check(output)
    assert code == 1
    assert "case 2 (2x4)" in message
    assert says in message


def test_beating_the_jury_is_a_jury_failure(check):
    code, message = check(TILING, answer=NONE)
    assert code == 3
    assert "the tiling is valid" in message


def test_a_bad_tiling_does_not_beat_the_jury(check):
    assert check("1 1 2 2\n3 3 4 4", answer=NONE)[0] == 1


PAIR = "1\n1\n"


@pytest.mark.parametrize(
    ("last_size", "output", "answer", "code", "says"),
    [
        ("2 1", PAIR * 3, PAIR * 3, 0, ""),
        ("2 1", PAIR * 2 + "2 2", PAIR * 3, 0, ""),
        ("2 1", PAIR * 2 + "1\n2\n", PAIR * 3, 1, "case 3 (2x1): label 1 is on only one cell"),
        ("2 1", "1\n2\n" * 3, PAIR * 3, 1, "case 1 (2x1): label 1 is on only one cell"),
        ("2 1", "1\n" * 3, PAIR * 3, 1, "case 2 (2x1): the output ends too soon"),
        ("2 1", PAIR * 6, PAIR * 3, 1, "expected the end of the output"),
        ("2 1", "1 1" * 3, PAIR * 3, 1, "is 11, outside 1..2"),
        ("2 2", PAIR * 3, PAIR * 4, 1, "case 3 (2x2): the output ends too soon"),
        ("2 1", PAIR * 3, PAIR * 2 + NONE, 3, "case 3 (2x1): the tiling is valid"),
        ("2 1", PAIR * 3, "1\n" * 3, 3, "the answer ends too soon"),
    ],
)
def test_every_case_counts_when_cases_repeat(check_files, last_size, output, answer, code, says):
    actual_code, message = check_files(f"3\n2 1\n2 1\n{last_size}\n", output, answer)
    assert actual_code == code
    assert says in message
