"""A standard stream that is closed, full or unread gives no traceback, and no false exit code."""

import json
import os
import subprocess

import pytest

from tests.support import JUDGE, SUM

pytestmark = pytest.mark.slow

needs_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


def redirected(workspace, redirection, command):
    workspace.write({"right.py": SUM, "wrong.py": "print(4)", "1.in": "1 2", "1.ans": "3"})
    shell = ["sh", "-c", f'exec "$@" {redirection}', "sh", *command]
    return subprocess.run(shell, cwd=workspace.root, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    "redirection", [">&-", "2>&-", "<&- >&- 2>&-", pytest.param("2>/dev/full", marks=needs_full)]
)
def test_the_verdict_and_the_report_survive(workspace, redirection):
    for source, code in ("right.py", 0), ("wrong.py", 1), ("absent.py", 2):
        done = redirected(
            workspace, redirection, workspace.command("test", source, "--json=r.json")
        )
        assert done.returncode == code
        assert "Traceback" not in done.stderr
        assert json.loads((workspace / "r.json").read_text())["ok"] == (code == 0)


@needs_full
@pytest.mark.parametrize("args", [["--help"], ["schema"], ["test", "right.py"]])
def test_output_that_is_lost_is_an_error(workspace, args):
    done = redirected(workspace, ">/dev/full", [*JUDGE, *args])
    assert done.returncode == 2
    assert done.stderr.endswith("error: cannot write to standard output: No space left on device\n")


@pytest.mark.parametrize("args", [["--help"], ["schema"], ["completion", "bash"]])
def test_a_reader_that_has_gone_is_no_error(args):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*JUDGE, *args], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
