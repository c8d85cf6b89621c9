"""The domino validator, which has a shortcut for a file of one size over and over."""

import subprocess
import sys

import pytest

from tests.support import ROOT

COMMAND = [sys.executable, ROOT / "problems/domino-tiling/validator.py"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("3\n2 1\n2 1\n2 1\n", ""),
        ("3\n2 1\n2 1\n2 0\n", "m is 0, outside 1..100"),
        ("3\n2 1\n2 1\n2 1", "no newline at its end"),
        ("3\n2 1\n2 1\n2 1\n2 1\n", "expected the end of the input"),
        ("201\n" + "100 100\n" * 201, "2010000 cells in all"),
    ],
)
def test_every_case_counts_in_a_file_or_a_pipe(tmp_path, text, says):
    (tmp_path / "in").write_text(text)
    with (tmp_path / "in").open() as file:
        for source in ({"stdin": file}, {"input": text}):
            done = subprocess.run(COMMAND, capture_output=True, text=True, **source)
            assert done.returncode == bool(says)
            assert says in done.stderr
