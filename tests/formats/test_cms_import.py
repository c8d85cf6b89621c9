"""CMS tasks as native problems and, from there, as ICPC packages."""

import pytest

from tests.formats.test_cms import HALF_FOR_NEGATED, SMALL_ONLY, STORED, scores, task
from tests.support import SUM

MANAGER = """\
    import sys
    a, b = map(int, input().split())
    with open(sys.argv[2], "w") as ask, open(sys.argv[1]) as reply:
        print(a, b, file=ask, flush=True)
        print(int(reply.readline() == f"{a + b}\\n"))
"""
STUB = """\
    #include <stdio.h>
    int add(int, int);
    int main(int argc, char **argv) {
        int a, b;
        FILE *in = fopen(argv[1], "r"), *out = fopen(argv[2], "w");
        if (fscanf(in, "%d %d", &a, &b) == 2) fprintf(out, "%d\\n", add(a, b));
    }
"""


@pytest.mark.slow
def test_communication_with_a_stub(workspace):
    solution = "#ifdef EVAL\nint add(int a, int b) { return a + b; }\n#endif\n"
    files = {"check/manager.py": MANAGER, "sol/stub.c": STUB, "sol/solution.c": solution}
    task(workspace, STORED | files)
    assert workspace.run("import", "add", "-o", "problems/add").returncode == 0
    assert scores(workspace.judge("verify", "problems/add")) == {"solution.c": 100}
    done = workspace.run("export", "problems/add", "-o", "package")
    assert (done.returncode, "standard input and output" in done.stderr) == (2, True)


@pytest.mark.slow
def test_checker_validator_and_dependencies(workspace):
    files = {
        "gen/GEN": "#ST: 40\n#STNAME: a\n1\n2\n#ST: 60\n#STDEP: a\n3\n",
        "gen/validator.py": "import os, sys\nopen(sys.argv[1]), os.environ['TM_SUBTASK']",
        "check/checker.py": HALF_FOR_NEGATED,
        "sol/solution.py": SUM,
        "sol/small.py": SMALL_ONLY,
        "sol/negated.py": SUM.replace("sum", "-sum"),
    }
    task(workspace, STORED | files)
    assert "differ" not in workspace.run("import", "add", "-o", "problems/add").stderr
    assert workspace.run("export", "problems/add", "-o", "package").returncode == 0
    for problem in ("problems/add", "package"):
        outcome = workspace.judge("verify", problem)
        assert scores(outcome) == {"solution.py": 100, "small.py": 40, "negated.py": 50}
