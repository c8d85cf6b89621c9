"""`judge test` with --watch and --debug."""

import pytest

from tests.support import SUM, eventually, running

OUT_OF_RANGE = """#include <cstdio>
#include <vector>
int main() {
    std::vector<int> v(2);
    v[2] = 1;
    std::puts("3");
}
"""
OVERFLOW = """#include <stdio.h>
int main(int count, char **words) {
    int big = 2147483647;
    big += count;
    puts("3");
}
"""


@pytest.mark.parametrize(
    ("name", "source", "pointer"),
    [
        pytest.param(
            "a.cpp", OUT_OF_RANGE, "at a.cpp:5:  v[2] = 1;", marks=pytest.mark.needs("cpp")
        ),
        pytest.param("a.c", OVERFLOW, "at a.c:4:  big += count;", marks=pytest.mark.needs("c")),
        ("a.py", "def f():\n    return [][0]\nf()\n", "at a.py:2:  return [][0]"),
    ],
)
def test_debug_points_at_the_line(workspace, name, source, pointer):
    outcome = workspace.attempt(name, source, "--debug")
    assert outcome.verdict == "RTE"
    assert pointer in outcome.test["message"]
    assert "8 times the time and memory" in outcome.text


@pytest.mark.needs("c")
def test_debug_does_not_mind_a_leak(workspace):
    source = '#include <stdio.h>\n#include <stdlib.h>\nint main() { malloc(9); puts("3"); }\n'
    assert workspace.attempt("a.c", source, "--debug").verdict == "AC"


def test_watch_judges_again_after_each_save(workspace):
    workspace.write({"a.py": "print(0)", "tests/1.in": "1 2\n", "tests/1.ans": "3\n"})
    with running(workspace, "test", "a.py", "--watch") as judge:
        eventually(lambda: "FAILED" in judge.log())
        workspace.write({".a.py.new": SUM})
        (workspace / ".a.py.new").replace(workspace / "a.py")  # as editors save
        eventually(lambda: "OK  1 of 1" in judge.log())
        workspace.write({"tests/1.ans": "77\n"})
        eventually(lambda: "77" in judge.log().rpartition("OK  1 of 1")[2].partition("WA on")[2])
        workspace.write({"samples/new.in": "1 1\n", "samples/new.ans": "2\n"})
        eventually(lambda: "1 of 2 tests passed" in judge.log())
    assert judge.returncode == 143
