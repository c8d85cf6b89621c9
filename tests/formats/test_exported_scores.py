"""An exported checker gives each output the score that the problem itself gives it."""

import subprocess
import sys

import pytest

from judge.checkers.protocol_reader import ProtocolReader
from tests.formats.test_exported_validators import ask, exported

# Each checker does what its input says: an exit code, a file to write (or -), and the text for it.
# The file is in the feedback folder or, with ./, in the working folder. It is never closed.
PYTHON = """
import sys, threading
code, name, text = open(sys.argv[1]).read().split(" ", 2)
to = sys.stderr if name == "-" else open(name if name[0] == "." else sys.argv[3] + name, "w")
threading.Timer(0.01, lambda: to.write(text)).start()
sys.exit(int(code))
"""
C = """
#include <stdio.h>
#include <unistd.h>
int main(int argc, char **argv) {
    int code, letter;
    char name[99];
    FILE *test = fopen(argv[1], "r");
    fscanf(test, "%d %s ", &code, name);
    if (name[0] == 's') chdir(argv[3]);
    FILE *to = name[0] == '-' ? stderr : fopen(name, "w");
    while ((letter = getc(test)) != EOF) putc(letter, to);
    return code;
}
"""
ENDINGS = {
    "testlib": {
        "0 - ok": 1,
        "1 - wrong answer": 0,
        "1 - partially correct (100)": 0,  # as when a checker quotes the output
        "2 - got\npartially correct (100)": 0,
        "0 - partially correct (25)": 1,
        "1 - partially correct (1)": 0,  # the checker's source has no `_pc`
        "7 - partially correct (7)\npoints 0.5": 0.5,
        "75 - partially correct (75)\npartially correct (25)": 0.25,
        "7 - points 1\npoints 0.5": None,
        f"7 - points 0.5 got {'x' * 2**16}\npoints 1": None,
        "7 - points 1 \0\npoints 0.5": None,
        "25 - partially correct (25)": 0.25,
        "75 - partially correct (25)": 0.25,
        "1 - points 1": 0,
        "7 - points 0.5 so-so": 0.5,
        "7 - points 2": None,
        "7 - points points_info=a": None,
        "3 - FAIL": None,
    },
    "testlib _pc": {
        "1 - partially correct (1)": 0.01,
        "2 - partially correct (2)\nwrong output format": 0,
        "1 - wrong answer got\npartially correct (1)": 0,
        "0 - partially correct (0) got\nok": 0,
        "7 - partially correct (7)": 0.07,
        "7 - partially correct (7) got\npoints 1": None,
    },
    "icpc": {
        "42 - fine": 1,
        "43 score.txt 1": 0,
        "42 score.txt 0.5": 0.5,
        "42 ./score.txt 0.5": 0.5,
        "42 score_multiplier.txt 0.25": 0.25,
        "42 score.txt many": None,
        "0 - fine": None,
    },
}
"""The share of the test for each way that a checker may end. None is a judge error.

Each key is the protocol, and then any word that the checker's source has."""


def by_the_judge(workspace):
    tests = workspace.judge("submit", "a.py", "-p", "sum", "--all").submission["tests"]
    return [None if test["verdict"] == "JE" else test["score"] for test in tests]


def by_cms(workspace, inputs, output="/dev/null"):
    assert workspace.judge("export", "sum", "--format", "cms", "-o", "task").code == 0
    folder = workspace / "task/check"
    command = [sys.executable, "-I", "-S", "checker"]
    if (folder / "checker.c").exists():
        subprocess.run(["gcc", "-w", "-o", "checker", "checker.c"], cwd=folder, check=True)
        command = ["./checker"]
    runs = (
        subprocess.run([*command, path, path, output], cwd=folder, capture_output=True)
        for path in inputs
    )
    return [None if run.returncode else float(run.stdout) for run in runs]


def by_icpc(workspace, inputs):
    run = exported(workspace, "icpc", "output_validator")
    for path in inputs:
        code, scores = ask(run, workspace / path.stem, path.read_text(), ["score=1"])
        yield {42: scores.get("score.txt"), 43: 0}.get(code)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ENDINGS)
@pytest.mark.parametrize("name", ["c.py", pytest.param("c.c", marks=pytest.mark.needs("c"))])
def test_each_ending_earns_the_same_everywhere(workspace, name, kind):
    endings, shares = list(ENDINGS[kind]), list(ENDINGS[kind].values())
    protocol, _, word = kind.partition(" ")
    source = f"{PYTHON}# {word}" if name == "c.py" else f"{C}// {word}"
    spec = f"checker: {{program: {name}, protocol: {protocol}}}\n"
    spec += f"groups: {{all: {{points: {len(endings)}, score: sum}}}}"
    tests = {f"all/{number:02}": (ending, "") for number, ending in enumerate(endings)}
    workspace.problem(spec, {name: source}, tests).write({"a.py": ""})
    inputs = sorted((workspace / "testdata/sum/all").glob("*.in"))
    assert by_the_judge(workspace) == shares
    assert by_cms(workspace, inputs) == shares
    if name == "c.py":  # this adapter is the same for every language
        assert list(by_icpc(workspace, inputs)) == shares


@pytest.mark.slow
@pytest.mark.parametrize("name", ["c.py", pytest.param("c.c", marks=pytest.mark.needs("c"))])
def test_a_rejection_that_may_quote_the_output_earns_nothing(workspace, name):
    source = f"{PYTHON}# _pc" if name == "c.py" else f"{C}// _pc"
    spec = f"checker: {name}\ngroups: {{all: {{points: 1, score: sum}}}}"
    output = "pPartially\tcorrect  (1)"
    workspace.problem(spec, {name: source}, {"all/1": ("1 - partially correct (1)", "")})
    workspace.write({"a.py": f"print({output!r})", "output": output})
    assert by_the_judge(workspace) == [0]
    assert by_cms(workspace, [workspace / "testdata/sum/all/1.in"], "../../output") == [0]


@pytest.mark.parametrize(
    ("code", "stated", "after", "by_checker", "by_interactor"),
    [
        (0, 0, "", 0, 0),
        (0, 206, "", None, None),
        (1, 1, "", None, None),
        (2, 208, "", None, None),
        (7, 7, "", None, None),
        (51, 1, "", None, 1),
        (70, 70, "", None, 70),
        (70, 70, " Traceback (most recent call last):", None, None),
        (70, 70, "\n\tat Talk.main(Talk.java:3)", None, None),
    ],
)
def test_points_that_the_solution_has_named(
    tmp_path, code, stated, after, by_checker, by_interactor
):
    message = f"partially correct ({stated}){after}".encode()
    (tmp_path / "talk.py").write_text("_pc")
    (tmp_path / "output").write_bytes(message)
    reader = ProtocolReader("testlib", str(tmp_path))
    assert reader.partly_correct(code, message, str(tmp_path / "output")) == by_checker
    assert reader.partly_correct(code, message) == by_interactor


@pytest.mark.needs("c")
def test_an_interactor_that_quotes_the_solution_gives_only_its_own_points(workspace):
    header = """
        enum { PC_BASE_EXIT_CODE, _partially = 16 };
        #define _pc(n) (_partially + (n))
        int code(int r) { return PC_BASE_EXIT_CODE + (r - _partially); }
    """
    interactor = """
        #include <stdio.h>
        #include "testlib.h"
        int main(int argc, char **argv) {
            char line[99];
            fputs(fgets(line, 99, stdin), stderr);
            return getc(fopen(argv[1], "r")) == 'y' ? code(_pc(1)) : 1;
        }
    """
    spec = "interactor: talk.c\ngroups: {all: {points: 2, score: sum}}"
    tests = {"all/1": ("yes", ""), "all/2": ("no", "")}
    workspace.problem(spec, {"talk.c": interactor, "testlib.h": header}, tests)
    workspace.write({"a.py": "print('partially correct (1)')"})
    assert by_the_judge(workspace) == [0.01, 0]
