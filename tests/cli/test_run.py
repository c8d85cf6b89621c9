"""`judge run`: a solution on a file, a pipe or the keyboard."""

import os
import pty
import select
import subprocess
import time

import pytest

from tests.support import SUM

pytestmark = pytest.mark.slow

ECHOES = """
    import sys
    for line in sys.stdin:
        print(line.upper(), end="")
        print("debug", len(line), file=sys.stderr)
"""


def run(workspace, *args, **options):
    command = workspace.command("run", *args)
    return subprocess.run(command, cwd=workspace.root, capture_output=True, timeout=240, **options)


def read_until(terminal, text):
    seen = b""
    while text not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096)
    return seen


@pytest.mark.parametrize("sandbox", ["auto", "portable"])
def test_standard_output_is_the_programs_alone(workspace, sandbox):
    workspace.write({"a.py": ECHOES})
    lines = b"abc\n" * 50_000  # more than the pipes hold, in both directions at once
    done = run(workspace, "a.py", "--sandbox", sandbox, input=lines)
    assert (done.returncode, done.stdout) == (0, lines.upper())
    assert done.stderr.count(b"debug 4\n") == 50_000
    assert b"of CPU time" in done.stderr.splitlines()[-1]


def test_a_file_stays_a_file_and_is_read_as_a_test_is(workspace):
    source = "import os\nprint(os.fstat(0).st_size, open('/dev/stdin', 'rb').read())"
    workspace.write({"a.py": source, "1.in": b"\xef\xbb\xbfa\r\n"})
    assert workspace.run("run", "a.py", "1.in").stdout == "2 b'a\\n'\n"
    with (workspace / "1.in").open() as redirected:
        assert run(workspace, "a.py", stdin=redirected).stdout == b"2 b'a\\n'\n"


def test_waiting_for_a_person_is_no_tle_and_output_comes_line_by_line(workspace):
    source = r"""
        #include <stdio.h>
        int main(void) { int n; while (scanf("%d", &n) == 1) printf("got %d\n", n); }
    """
    workspace.write({"a.c": source})
    terminal, theirs = pty.openpty()
    command = workspace.command("run", "a.c", "--time-limit", "100ms")
    with subprocess.Popen(
        command, cwd=workspace.root, stdin=theirs, stdout=theirs, stderr=theirs
    ) as judge:
        read_until(terminal, b"Ctrl-D")
        os.write(terminal, b"7\n")
        read_until(terminal, b"got 7\r\n")
        time.sleep(2)
        os.write(terminal, b"8\n\x04")
        assert b"got 8" in read_until(terminal, b"of memory")
    assert judge.returncode == 0
    os.close(terminal)
    os.close(theirs)


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("print('so far', flush=True); 1/0", "RTE  exited with code 1"),
        ("while True: pass", "TLE  was stopped at"),
        ("import time; time.sleep(99)", "TLE  was idle"),
        ("while True: print('x' * 999)", "OLE  wrote more than"),
        ("open('/etc/passwd', 'a')", "RTE"),
        ("(", "SyntaxError"),
        ("open('gift.in')", "add --input-file gift.in"),
    ],
)
def test_a_failure_is_named_and_exits_1(workspace, source, says):
    workspace.write({"a.py": source})
    done = workspace.run("run", "a.py", "--time-limit", "300ms", "--output-limit", "1MiB")
    assert (done.returncode, says in done.stderr) == (1, True), done.stderr


def test_the_problems_files_apply_and_its_checker_does_not(workspace):
    files = {
        "checker.py": "(",
        "solutions/sum.py": "print(open('in.txt').read(), file=open('out.txt', 'w'))",
    }
    workspace.problem("input_file: in.txt\noutput_file: out.txt\nchecker: checker.py", files)
    assert run(workspace, "problems/sum/solutions/sum.py", input=b"hello").stdout == b"hello\n\n"


def test_a_missing_input_is_bad_usage(workspace):
    workspace.write({"a.py": SUM})
    assert workspace.run("run", "a.py", "nothing.in").returncode == 2
