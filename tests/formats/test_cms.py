"""Tasks of CMS and task-maker, read in place."""

import re

import pytest

from judge.core.diagnostics import Refusal
from judge.parsing.yaml_files import YamlReader
from judge.workspace.loading import load_problem
from tests.support import SUM

SPEC = 'name: add\ntitle: Add\ntime_limit: 1\nmemory_limit: 64\ninfile: ""\noutfile: ""\n'
SMALL_ONLY = "a, b = map(int, input().split())\nprint(a + b if a < 10 else 0)\n"
STORED = {
    f"{kind}/{kind}{number}.txt": text
    for number, pair in enumerate([("1 2\n", "3\n"), ("3 4\n", "7\n"), ("30 40\n", "70\n")])
    for kind, text in zip(("input", "output"), pair, strict=True)
}
HALF_FOR_NEGATED = """\
    import sys
    _, answer, output = (open(path).read().split() for path in sys.argv[1:])
    print(1 if output == answer else 0.5 if output == ["-" + answer[0]] else 0)
    print("translate:partial", file=sys.stderr)
"""


def task(workspace, files, spec=SPEC, name="task.yaml"):
    workspace.write({f"add/{path}": text for path, text in ({name: spec} | files).items()})


def scores(outcome):
    return {s["source"].rpartition("/")[2]: s["score"] for s in outcome.report["submissions"]}


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.slow
def test_generated_tests_subtasks_validator_and_checks(workspace):
    gen = "#ST: 0\n#STNAME: examples\n#COPY: statement/1.txt\n# ST: 9\n"
    gen += "#ST: 30\n#STNAME: small\n3 4 # a comment\n#ST: 70\n#STNAME: large\n#STDEP: small\n30 40"
    files = {
        "gen/GEN": b"\xef\xbb\xbf" + gen.replace("\n", "\r\n").encode(),
        "statement/1.txt": "1 2\n",
        "gen/generator.py": "import sys\nprint(*sys.argv[1:])\n",
        "gen/limits.py": "MOST = {'examples': 1, 'small': 9, 'large': 99}\n",
        "gen/validator.py": """\
            import os, sys
            from limits import MOST
            name = os.environ["TM_SUBTASK_NAME"]
            assert list(MOST).index(name) == int(sys.argv[2]) - 1 == int(os.environ["TM_SUBTASK"])
            assert os.environ["TM_TESTCASE"] == {"1": "0", "3": "1", "30": "2"}[input().split()[0]]
            assert int(open(sys.argv[1]).read().split()[0]) <= MOST[name]
        """,
        "sol/solution.py": SUM,
        "sol/small.py": "# @check-accepted: ex* small\n# @check-wrong-answer: large\n" + SMALL_ONLY,
        "sol/large.py": "# @check-zero: small large\n" + SMALL_ONLY.replace("<", ">"),
    }
    task(workspace, files, "title: Add\ntime_limit: 1\nmemory_limit: 64\n", "task.yaml.orig")
    before = snapshot(workspace / "add")
    outcome = workspace.judge("verify", "add")
    assert (outcome.code, outcome.warnings) == (0, ""), outcome.text
    assert scores(outcome) == {"solution.py": 100, "small.py": 30, "large.py": 0}
    assert snapshot(workspace / "add") == before

    workspace.edit("add/sol/small.py", "wrong-answer", "runtime-error")
    assert "no test in large is RTE" in workspace.judge("verify", "add").text
    workspace.edit("add/gen/limits.py", "'large': 99", "'large': 2")
    assert "small/001 as a test of large" in workspace.judge("verify", "add").errors


@pytest.mark.slow
def test_cases_gen(workspace):
    cases = """\
        : GEN tens gen/tens.py
        : GEN default gen/echo.py a b
        : VAL default gen/check.py $INPUT $ST_NAME $ST_NUM
        : CONSTRAINT 1 <= $a < 100
        : SUBTASK 12.5 small ones # a comment
        "1 2"
        : SUBTASK 87.5 large
        : STDEP smallones
        : RUN tens 3 4
    """
    files = {
        "gen/cases.gen": cases,
        "gen/echo.py": "import sys\nprint(sys.argv[1])\n",
        "gen/tens.py": "import sys\nprint(*(word + '0' for word in sys.argv[1:]))\n",
        "gen/check.py": "import sys\nsys.exit(sys.argv[2:] != ['smallones', '0'])\n",
        "sol/solution.py": SUM,
        "sol/small.py": SMALL_ONLY,
    }
    task(workspace, files)
    assert "rejects large/001" in workspace.judge("verify", "add").errors
    workspace.edit("add/gen/check.py", "!= ['smallones', '0']", "== []")
    assert scores(workspace.judge("verify", "add")) == {"solution.py": 100, "small.py": 12.5}


@pytest.mark.parametrize(
    ("settings", "gen", "score"),
    [
        ("total_value: 30\nn_input: 3", None, 20),
        ("", "# ST: 40\n1\n2\n# ST: 60\n3\n", 40),
        ("", "#ST: 100\n1\n2\n3\n", 0),
        ("n_input: 3\nscore_type: Sum\nscore_type_parameters: 5", None, 10),
        ("n_input: 3\nscore_type: GroupMul\nscore_type_parameters: [[7, 1], [9, 2]]", None, 7),
        (
            "n_input: 3\nscore_type: GroupMin\nscore_type_parameters:\n"
            "- [7, '00[01]']\n- [2, '001']\n- [9, '.*']",
            "#ST: 100\n1\n",
            9,
        ),
        (
            "n_input: 3\nscore_type: GroupMin\n"
            "score_type_parameters: [{max_score: 4, testcases: ['001']}]",
            None,
            4,
        ),
    ],
)
def test_score_types(workspace, settings, gen, score):
    task(workspace, STORED | ({"gen/GEN": gen} if gen else {}), SPEC + settings)
    workspace.write({"small.py": SMALL_ONLY})
    assert workspace.judge("submit", "small.py", "-p", "add").submission["score"] == score


def test_files_are_the_default_and_eval_is_defined(workspace):
    source = """\
        #include <stdio.h>
        int main(void) {
        #if defined EVAL && !defined ONLINE_JUDGE
            freopen("input.txt", "r", stdin), freopen("output.txt", "w", stdout);
        #endif
            int a, b;
            if (scanf("%d %d", &a, &b) == 2) printf("  %d \\n\\n", a + b);
        }
    """
    spec = "nome_breve: add\nnome: Add\ntimeout: 1\nmemlimit: 64\n"
    task(workspace, STORED | {"sol/soluzione.c": source, "sol/streams.py": SUM}, spec)
    assert scores(workspace.judge("verify", "add")) == {"soluzione.c": 100, "streams.py": 0}


def test_a_grader_imports_the_solution_by_the_tasks_name(workspace):
    files = {
        "sol/grader.py": "from add import total\nprint(total(*map(int, input().split())))\n",
        "sol/solution.py": "def total(a, b): return a + b\n",
        "sol/add.py": "def total(a, b): return -a - b\n",
        "check/checker": "#!/usr/bin/env python3\n" + HALF_FOR_NEGATED.replace("    ", ""),
    }
    task(workspace, STORED | files)
    outcome = workspace.judge("verify", "add")
    assert scores(outcome) == {"solution.py": 100, "add.py": pytest.approx(50)}
    assert outcome.of("add.py")["tests"][0]["message"] == "the output is partially correct"
    workspace.write({"a.c": "int main(void) {}"})
    assert "no grader for C" in workspace.judge("submit", "a.c", "-p", "add").text


def test_outputs_have_the_names_that_cms_asks_for(workspace):
    task(workspace, STORED, "name: add\ntitle: Add\noutput_only: true\ntotal_value: 3\n")
    workspace.write({"mine/output_000.txt": "3", "mine/output_001.txt": "\n7\n"})
    outcome = workspace.judge("submit", "mine", "-p", "add")
    assert list(outcome.verdicts.values()) == ["AC", "WA", "WA"]
    assert outcome.submission["score"] == 1


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"check/manager.py": ""}, "num_processes: 65", "65 is out of range"),
        ({"check/controller.cpp": ""}, "", "a controller"),
        ({}, "output_only_testcases: '1'", "both a program and outputs"),
        ({}, "score_type: GroupThreshold", "GroupThreshold is not supported"),
        ({"check/checker.py": ""}, "score_type: GroupMul", "GroupMul is not supported"),
        ({"check/checker.py": "", "check/checker.cpp": ""}, "", "have the same role"),
        ({"gen/gen.toml": ""}, "", "this way of listing tests"),
        ({"gen/cases.gen": ": SUBTASK 100\n: RUN big 1\n"}, "", "declares `big`"),
        ({"gen/cases.gen": ": SUBTASKS 100\n"}, "", "is not understood"),
        ({}, "n_input: 4", "input/input3.txt is missing"),
        ({"gen/GEN": "1\n2\n3\n4\n"}, "", "input/input3.txt is missing"),
        ({"gen/GEN": "1\n#ST: 100\n2\n3\n"}, "", "in no subtask"),
        ({"gen/GEN": "#ST: ten\n1\n2\n3\n"}, "", "is not a number"),
        ({"gen/GEN": "#ST: 10\n#ST: 90\n1\n2\n3\n"}, "", "has points, but no tests"),
        ({"gen/GEN": "#ST: 10\n#STDEP: x\n1\n2\n3\n"}, "", "no subtask is called `x`"),
        ({"gen/GEN": "#COPY: ../outside.txt\n"}, "", "outside the package"),
        ({"gen/GEN": "#COPY: none.txt\n"}, "", "no file `none.txt`"),
        ({"input/input3.txt": "5 6\n"}, "", "some answers are not in output/"),
        ({}, "n_input: 3\nscore_type: GroupMin\nscore_type_parameters: [[1, '(']]", "regular"),
    ],
)
def test_refusals(workspace, files, settings, message):
    task(workspace.write({"outside.txt": "1 2\n"}), STORED | files, SPEC + settings)
    with pytest.raises(Refusal, match=re.escape(message)):
        load_problem(workspace / "add", YamlReader())
