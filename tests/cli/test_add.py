"""`judge add`: saving a pasted sample."""

import os
import pty
import subprocess

import pytest

from tests.cli.test_run import read_until
from tests.support import JUDGE, SUM


def add(workspace, text, *args):
    command = [*JUDGE, "add", *args]
    return subprocess.run(command, cwd=workspace.root, input=text, capture_output=True, timeout=240)


def saved(workspace, stem):
    paths = (workspace / f"{stem}.{ending}" for ending in ("in", "ans"))
    return [path.read_text() for path in paths if path.exists()]


@pytest.mark.parametrize(
    ("text", "files"),
    [
        (b"1 2\r\n---\r\n3", ["1 2\n", "3\n"]),
        (b"Input\nCopy\n1\xc2\xa02\nOutput\nCopy\n3\n\n", ["1 2\n", "3\n"]),
        (b"Sample Input 1Copy\nCopy\n---\n\nSample Output 1Copy\n3\n", ["---\n", "3\n"]),
        (b"2\ninput\noutput\n", ["2\ninput\noutput\n"]),
        (b"1\n---\n2\n---\n3\n", []),
        (b"\n", []),
    ],
)
def test_what_is_piped_in(workspace, text, files):
    done = add(workspace.write({"a.py": SUM}), text, "a.py")
    assert (done.returncode, saved(workspace, "a-1")) == (0 if files else 2, files), done.stderr


def test_it_goes_where_the_other_tests_are_and_overwrites_nothing(workspace):
    workspace.write({"a.py": SUM, "tests/a-1.in": "1 1", "tests/a-1.out": "2"})
    add(workspace, b"2 3\n---\n5\n", "a.py")
    assert workspace.judge("test", "a.py").verdicts == {"a-1": "AC", "a-2": "AC"}
    assert saved(workspace, "tests/a-2") == ["2 3\n", "5\n"]


def test_at_the_keyboard_a_sample_joins_its_problem(workspace):
    workspace.problem().write({"solutions/sum/mine.py": SUM})
    terminal, theirs = pty.openpty()
    command = [*JUDGE, "add", "solutions/sum/mine.py"]
    for answer in (b"9\n", b""):
        with subprocess.Popen(command, cwd=workspace.root, stdin=theirs, stderr=theirs) as judge:
            read_until(terminal, b"Paste the input")
            os.write(terminal, b"4 5\n\x04")
            read_until(terminal, b"Paste the answer")
            os.write(terminal, answer + b"\x04")
        assert judge.returncode == 0
    os.close(terminal)
    os.close(theirs)
    outcome = workspace.judge("test", "solutions/sum/mine.py")
    assert outcome.verdicts == {"sample/01": "AC", "sample/1": "AC", "sample/02": None}
    assert "no answer" in workspace.judge("verify").errors
