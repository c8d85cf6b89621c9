"""Library Checker problems. Most of their programs are in C or Python here, which builds faster."""

import json
from hashlib import sha256

import pytest

from tests.support import SUM, SUM_C

INFO = """
title = 'A + B'
timelimit = 2
checker = "checker.py"
verifier = "verifier.c"

[[tests]]
    name = "example.in"
    number = 1
[[tests]]
    name = "random.c"
    number = 2

[params]
    MOST = 1_000
"""
TESTS = {
    "example_00": ("1 2", "3"),
    "random_00": ("0 1007", "1007"),
    "random_01": ("1 1007", "1008"),
}
FILES = {
    "checker.py": "import sys; exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())",
    "verifier.c": '#include "params.h"\nint main() { return sizeof(MOST) != 8; }',
    "gen/example_00.in": b"1 2\r\n",
    "gen/random.c": """
        #include <stdio.h>
        #include "random.h"
        #include "../params.h"
        #include "../sol/shared.h"
        int main(int n, char **args) { printf("%s %lld\\n", args[1], MOST + RANDOM + SHARED); }
    """,
    "params.h": "#error left by an earlier generate.py",
    "sol/shared.h": "#define SHARED 0",
    "sol/correct.cpp": SUM_C,
    "task.md": "Add them.",
}
PROBLEM = "lc/sample/sum"


def hashes():
    return {
        name + ending: sha256(f"{text}\n".encode()).hexdigest()
        for name, texts in TESTS.items()
        for ending, text in zip((".in", ".out"), texts, strict=True)
    }


def problem(workspace, info="", files=None):
    files = FILES | {"info.toml": INFO + info, "hash.json": json.dumps(hashes())} | (files or {})
    workspace.write({"lc/common/random.h": "#define RANDOM 7"})
    return workspace.write({f"{PROBLEM}/{name}": text for name, text in files.items()})


@pytest.mark.needs("cpp17")
def test_expectations_and_that_nothing_is_written(workspace):
    solutions = {
        "wrong.py": ('expect = "WA"', "print(3)", True),
        "older.py": ("wrong = true", "print(3)", True),
        "right.py": ('expect = "WA"', SUM, False),
        "naive.py": ("allow_re = true", "assert input() == '1 2'; print(3)", True),
        "crash.py": ("allow_tle = true", "1 / 0", False),
    }
    info = "".join(f'[[solutions]]\nname = "{n}"\n{s[0]}\n' for n, s in solutions.items())
    problem(workspace, info, {f"sol/{name}": text for name, (_, text, _) in solutions.items()})
    before = sorted(workspace.root.rglob("*"))
    outcome = workspace.judge("verify", f"{PROBLEM}/info.toml")
    assert (outcome.errors, outcome.warnings) == ("", "")
    assert [outcome.of(name)["as_expected"] for name in solutions] == [
        as_expected for *_, as_expected in solutions.values()
    ]
    assert [(test["name"], test["verdict"]) for test in outcome.of("correct.cpp")["tests"]] == [
        ("sample/example_00", "AC"),
        ("tests/random_00", "AC"),
        ("tests/random_01", "AC"),
    ]
    assert workspace.judge("lock", PROBLEM).code == 2
    assert sorted(workspace.root.rglob("*")) == before


@pytest.mark.needs("cpp17")
def test_a_librarys_header_is_not_hidden_by_a_common_one(workspace):
    problem(workspace).write({"judge.yaml": "include: lib", "lib/random.h": SUM_C})
    workspace.write({"a.c": '#include "random.h"'})
    submission = workspace.judge("submit", "a.c", "-p", PROBLEM).submission
    assert (submission["verdict"], submission["memory_limit_kib"]) == ("AC", 1 << 20)


@pytest.mark.needs("cpp17")
@pytest.mark.parametrize(
    ("file", "says"),
    [
        ("example_00.in", "sample/example_00: the input"),
        ("random_01.in", "tests/random_01: what `random.c 1` prints"),
        ("random_00.out", "tests/random_00: the answer"),
    ],
)
def test_nothing_is_judged_on_a_test_with_another_hash(workspace, file, says):
    problem(workspace, files={"hash.json": json.dumps(hashes() | {file: "0" * 64})})
    outcome = workspace.write({"a.py": SUM}).judge("submit", "a.py", "-p", PROBLEM)
    assert (outcome.code, outcome.report["submissions"]) == (1, [])
    (message,) = outcome.messages("error")
    assert message.startswith(f"{says} does not have the hash in hash.json")


@pytest.mark.needs("cpp17")
def test_the_grader_is_for_solutions_without_a_main(workspace):
    grader = """#include "fastio.h"
        int solve(int, int);
        int main() { int a, b; scanf("%d %d", &a, &b); printf("%d\\n", solve(a, b)); }"""
    files = {
        "grader/grader.cpp": grader,
        "sol/correct.cpp": SUM_C.replace("int main", "int most = 1'000; int main"),
    }
    problem(workspace, files=files).write({"lc/common/fastio.h": "#include <stdio.h>"})
    workspace.write({"a.cpp": "int solve(int a, int b) { return a + b; } // no main()"})
    assert workspace.judge("submit", "a.cpp", "-p", PROBLEM).verdict == "AC"


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("info.toml", "timelimit = 2", "timelimit = ", "line 3"),
        ("info.toml", "timelimit = 2", "", "missing required field `timelimit`"),
        ("info.toml", "number = 2", "number = 1_000_000_000", "from 1 to 10,000 tests"),
        ("info.toml", "number = 1", "number = 2", "has no gen/example_01.in"),
        ("info.toml", "number = 2", "number = 3", "random_02.in has no hash"),
        ("info.toml", "number = 2", "number = 1", "random_01.in is not a test"),
        ("info.toml", "checker.py", "../checker.py", "leads out"),
        ("info.toml", "1_000", "[]", "params"),
        ("hash.json", "{", "", "cannot read the hashes"),
    ],
)
def test_refusals(workspace, file, old, new, says):
    problem(workspace).edit(f"{PROBLEM}/{file}", old, new)
    assert says in workspace.judge("verify", PROBLEM).errors


def test_another_programs_info_toml_makes_no_problem(workspace):
    assert workspace.write({"info.toml": "exercises = []"}).attempt("a.py", SUM).verdict == "AC"
