"""Tasks of TPS, read in place."""

import json
from pathlib import Path

import pytest

from judge.core.diagnostics import Refusal
from judge.core.selection import sample_cases
from judge.formats.documents import attachments
from judge.parsing.yaml_files import YamlReader
from judge.workspace.loading import load_problem
from tests.support import SUM

READER = YamlReader()
SPEC = {"name": "add", "title": "Add", "type": "Batch", "time_limit": 5, "memory_limit": 256}
PLAIN = {"has_grader": False, "has_checker": False}
SUBTASKS = {
    "all": {"index": 2, "score": 70},
    "samples": {"index": 0, "score": 0},
    "small": {"index": 1, "score": 30},
}
DATA = """\
    # a comment
    @subtask samples
    copy ../public/examples/01.in

    @testset tiny
      manual 1.in
    @subtask small
    @include samples tiny
    @subtask all
    @include small
    gen 30 '40'
"""
FILES = {
    "subtasks.json": {"subtasks": SUBTASKS},
    "solutions.json": {"sum.py": {"verdict": "model_solution"}},
    "solution/sum.py": SUM,
    "gen/data": DATA,
    "gen/gen.py": "import sys\nprint(*sys.argv[1:])\n",
    "gen/manual/1.in": "3 4\n",
    "public/examples/01.in": "1 2\n",
}
COMMUNICATION = {"type": "Communication", "has_grader": True, "grader_name": "stub"}


def write(workspace, files=None, **settings):
    spec = {key: value for key, value in (SPEC | PLAIN | settings).items() if value is not None}
    for name, content in ({"problem.json": spec} | FILES | (files or {})).items():
        if content is not None:
            text = json.dumps(content, indent="\t") if isinstance(content, dict) else content
            workspace.write({f"add/{name}": text})


def load(workspace, files=None, **settings):
    write(workspace, files, **settings)
    return load_problem(workspace / "add", READER)


def scores(outcome):
    return {Path(s["source"]).name: s["score"] for s in outcome.report["submissions"]}


def test_tests_are_named_and_grouped_as_in_tps(workspace):
    data = b"\xef\xbb\xbf" + (DATA + "gen 'a b' #c\n@testset draft\ngen\n").encode()
    loaded = load(workspace, {"gen/data": data.replace(b"\n", b"\r\n")})
    problem = loaded.problem
    assert [(group.name, group.points, group.tests) for group in problem.groups] == [
        ("samples", 0, ("samples/0-01",)),
        ("small", 30, ("samples/0-01", "small/tiny-01")),
        ("all", 70, ("samples/0-01", "all/2-01", "all/2-02", "small/tiny-01")),
    ]
    assert problem.tests["all/2-02"].generation.args == ("a b", "#c")
    assert [name for name, case in problem.tests.items() if case.is_sample] == ["samples/0-01"]
    assert "left out: draft-01" in loaded.warnings[0].message


def test_an_output_only_task_numbers_its_tests(workspace):
    problem = load(workspace, type="OutputOnly", has_grader=None, time_limit=None).problem
    assert problem.is_output_only
    assert list(problem.tests) == ["samples/01", "small/02", "all/03"]


def test_stored_tests_are_used_only_if_all_are_there(workspace):
    files = {"tests/mapping": "small a\nall a\nall b\n", "tests/a.in": "", "tests/a.out": ""}
    assert "all/2-01" in load(workspace, files).problem.tests
    loaded = load(workspace, files | {"tests/b.in": ""})
    answered = {name: case.has_answer for name, case in loaded.problem.tests.items()}
    assert answered == {"small/a": True, "all/b": False}
    assert any("lists other tests" in warning.message for warning in loaded.warnings)


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"gen/data": "gen 1\n"}, {}, "before any subtask"),
        ({"gen/data": "@subtask all\ngen \0\n"}, {}, "a NUL character"),
        ({"gen/data": "@subtask\n"}, {}, "the name is missing"),
        ({"gen/data": DATA + "    @includes small\n"}, {}, "`@includes` is not known"),
        ({"gen/data": DATA + "    @include big\n"}, {}, "is called `big`"),
        ({"gen/data": DATA + "    @testset tiny\n"}, {}, "above already"),
        ({"gen/data": DATA + "    @testset 2\ngen\n"}, {}, "is called 2-01 too"),
        ({"gen/data": DATA + "    @subtask big\ngen\n"}, {}, "the subtask `big` is missing"),
        ({"gen/data": DATA + "    gen 'a\n"}, {}, "unclosed quote"),
        ({"gen/data": DATA + "    other 1\n"}, {}, "no generator `other`"),
        ({"gen/data": DATA + "    manual 2.in\n"}, {}, "no file `gen/manual/2.in`"),
        ({"gen/data": DATA + "    gen manual/1.in\n"}, {}, "a generator that reads a file"),
        ({"gen/data": DATA + "    copy ../../outside\n", "../outside": ""}, {}, "outside the task"),
        ({"gen/data": "@subtask all\ngen\n"}, {}, "small: the subtask has no tests"),
        ({"gen/data": None, "gen/data.py": ""}, {}, "does not run the script"),
        ({"solutions.json": None}, {}, "no `model_solution`"),
        ({"subtasks.json": "[]"}, {}, "not a JSON object"),
        ({"subtasks.json": "[" * 21 + "]" * 21}, {}, "nested deeper"),
        ({"subtasks.json": "[" * 10**5}, {}, "nested deeper"),
        ({}, {"has_grader": None}, "there is no grader"),
        ({}, {"has_checker": None}, "there is no checker/checker.cpp"),
        ({}, {"has_manager": True}, "has a manager if and only if"),
        ({}, {"type": "Communication"}, "there is no grader/manager.cpp"),
        ({}, {"type": "Notice"}, "is not known"),
        ({"gen/data": "@testset .0\ngen\n@subtask all\ngen\n@include .0\n"}, {}, "so is another"),
        ({}, {"name": "../add"}, "not a plain file name"),
        ({}, {"time_limit": "1s"}, '"1s" is not a number'),
        ({}, {"time_limit": None}, "time_limit: this is missing"),
    ],
)
def test_mistakes_are_refused(workspace, files, settings, message):
    with pytest.raises(Refusal, match=message):
        load(workspace, files, **settings)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('"score": 1,}}}', "not valid JSON"),
        ('"score": true}}}', '"true" is not a number'),
        ('"index": 2, "score": 1}}}', "duplicate key `index`, also on line 3"),
    ],
)
def test_a_mistake_in_json_is_shown_with_its_line(workspace, rest, message):
    text = '{"note": ["\\": \\ud800", {"a"\n: 1}],\n"subtasks": {"all": {"index": 1,\n' + rest
    with pytest.raises(Refusal) as refusal:
        load(workspace, {"subtasks.json": text, "gen/data": "@subtask all\ngen\n"})
    assert [(one.line, message in one.message) for one in refusal.value.diagnostics] == [(4, True)]


def test_of_a_solution_that_is_listed_twice_the_last_entry_counts(workspace):
    text = '{"sum.py": {"verdict": "incorrect"},\n"sum.py": {"verdict": "model_solution"}}'
    loaded = load(workspace, {"solutions.json": text})
    assert loaded.problem.authoring.reference.path.name == "sum.py"
    assert [one.line for one in loaded.warnings] == [2]


def test_what_cannot_change_a_verdict_is_only_a_warning(workspace):
    others = {"odd.py": {"verdict": "wrong"}, "gone.py": {"verdict": "correct"}}
    files = {
        "solutions.json": FILES["solutions.json"] | others,
        "solution/odd.py": "",
        "subtasks.json": {"global_validators": ["grep 1"], "subtasks": SUBTASKS},
    }
    loaded = load(workspace, files)
    assert [one.program.path.name for one in loaded.problem.authoring.solutions] == ["sum.py"]
    assert len(loaded.warnings) == 3


@pytest.mark.parametrize(("script", "scopes"), [("", [""]), ('["except"]', ["samples", "all"])])
def test_a_failure_is_needed_in_each_subtask_only_if_tps_checks_that(workspace, script, scopes):
    wrong = {"verdict": "incorrect", "except": {"small": "correct"}}
    files = {"solutions.json": FILES["solutions.json"] | {"a.py": wrong}, "solution/a.py": ""}
    problem = load(workspace, files | {"scripts/internal/invoke.py": script}).problem
    rules = problem.authoring.solutions[1].expectation.rules
    assert [rule.scope for rule in rules if rule.required == ("WA",)] == scopes
    assert [rule.scope for rule in rules if rule.permitted == ("AC",)] == ["small"]


@pytest.mark.parametrize("name", ["testlib.h", "checker.cpp"])
def test_a_link_into_a_missing_submodule_is_named(workspace, name):
    write(workspace, {"checker/checker.cpp": ""}, has_checker=True)
    (link := workspace / "add/checker" / name).unlink(missing_ok=True)
    link.symlink_to(f"../../tps/{name}")
    with pytest.raises(Refusal, match=f"tps/{name}, which is missing"):
        load_problem(workspace / "add", READER)


@pytest.mark.parametrize(
    ("validator", "link", "target", "cause"),
    [
        ("gone.cpp", "other", "v.cpp", "not in validator/"),
        ("v", "v", "v.cpp", "only a source file"),
        ("v.cpp", "testlib.h", "../../tps/testlib.h", "tps/testlib.h, which is missing"),
        ("true.cpp", "true.cpp", "/bin/true", "outside the task"),
    ],
)
def test_why_a_validator_is_not_run(workspace, validator, link, target, cause):
    subtasks = {"global_validators": [validator], "subtasks": SUBTASKS}
    write(workspace, {"subtasks.json": subtasks, "validator/v.cpp": ""})
    (workspace / "add/validator" / link).symlink_to(target)
    loaded = load_problem(workspace / "add", READER)
    (warning,) = loaded.warnings
    assert cause in warning.message
    assert not loaded.problem.authoring.validators


@pytest.mark.parametrize("header", [None, b"\xef\xbb\xbfkey\r\n"])
def test_files_with_a_bom_and_crlf(workspace, header):
    files = {
        "gen/input.header": header,
        "gen/manual/1.in": b"\xef\xbb\xbf3 4\r\n",
        "public/files": b"\xef\xbb\xbfpublic examples/01.in\r\n",
    }
    problem = load(workspace, files).problem
    assert problem.tests["small/tiny-01"].input == (b"key\n3 4\n" if header else b"3 4\n")
    assert list(attachments(problem.files)) == ["examples/01.in"]


@pytest.mark.parametrize(
    ("stub", "user_io", "has_fifo_args"),
    [
        ("int main(int n, char *words[]) { fopen(words[2], mode); }", None, True),
        ("int main(int argc, char **argv) { atoi(argv[1]); }", None, False),
        ("int main() {}", None, False),
        ("int main() {}", "fifo_io", True),
    ],
)
def test_how_a_stub_talks_to_the_manager(workspace, stub, user_io, has_fifo_args):
    files = {"grader/manager.cpp": "", "grader/cpp/stub.cpp": stub, "solutions.json": None}
    task = load(workspace, files, **COMMUNICATION, user_io=user_io, num_processes=2).problem.task
    assert (task.has_fifo_args, task.processes) == (has_fifo_args, 2)


@pytest.mark.parametrize(("script", "is_checked"), [("", True), ("has_checker", False)])
def test_an_old_task_checks_what_its_manager_prints(workspace, script, is_checked):
    files = dict.fromkeys(("grader/manager.cpp", "grader/py/stub.py", "checker/checker.cpp"), "")
    files["scripts/internal/invoke_test.sh"] = '"${CHECKER_DIR}/checker.exe"'
    files["scripts/internal/problem_data.sh"] = script
    problem = load(workspace, files, **COMMUNICATION, has_checker=None).problem
    assert bool(problem.checking.checkers) == problem.needs_answers == is_checked


def test_languages_and_standards(workspace):
    files = dict.fromkeys(("grader/cpp/grader.cpp", "grader/cpp/add.h", "grader/py/grader.py"), "")
    files |= {"grader/java/grader.java": "", "gen/gen.py": None, "gen/gen.cpp": ""}
    files["gen/Makefile"] = "# -std=c++11\nCXXFLAGS=-std=gnu++1y -O2\n"
    files["public/cpp/compile_cpp.sh"] = "g++ -std=gnu++11 grader.cpp"
    problem = load(workspace, files, has_grader=True, java_enabled=False).problem
    assert problem.policy.build_rules.cpp_standards == ("cpp11", "cpp17", "cpp")
    graders = {one.language: set(dict(one.files)) for one in problem.policy.build_rules.graders}
    assert graders == {"cpp": {"grader.cpp", "add.h"}, "python3": {"grader.py", "add.py"}}
    assert [generator.language for generator in problem.generators] == ["cpp14"]


def test_contestants_get_no_secret(workspace):
    files = {
        "grader/py/grader.py": "# BEGIN SECRET\npassword = 1\n# END SECRET\n",
        "grader/cpp/add.h": "int add(int, int);\n",
        "public/notes.txt": "not listed",
        "public/files": "public examples/01.in\ngrader py/GRADER_NAME_PLACE_HOLDER.py\n"
        "grader cpp/PROBLEM_NAME_PLACE_HOLDER.h\npublic ../solution/sum.py\n",
        "gen/data": "@subtask sample\nmanual 1.in\n",
        "subtasks.json": {"subtasks": {"sample": {"score": 0}}},
        **dict.fromkeys(("statement/index.md", "statement/index.html"), ""),
    }
    problem = load(workspace, files, has_grader=True).problem
    assert list(attachments(problem.files)) == ["cpp/add.h", "examples/01.in"]
    assert not sample_cases(problem)
    assert [document.path.name for document in problem.files.statements] == ["index.md"]


GRADED = {
    "gen/input.header": "secret\n",
    "grader/py/grader.py": "import add\nassert input() == 'secret'\n"
    "print(add.add(*map(int, input().split())))\n",
    "solution/sum.py": "def add(a, b): return a + b\n",
    "solution/small.py": "def add(a, b): return a + b if a < 10 else 0\n",
    "solutions.json": {
        "small.py": {"verdict": "incorrect", "except": {"small": "correct"}},
        "sum.py": {"verdict": "model_solution"},
    },
    "validator/most.py": "import sys\ninput()\n"
    "assert int(input().split()[0]) <= {'samples': 1, 'small': 9, 'all': 99}[sys.argv[1]]\n",
    "validator/odd.py": "input()\nassert int(input().split()[0]) % 2\n",
    "subtasks.json": {
        "subtask_sensitive_validators": ["most.py {subtask}"],
        "subtasks": SUBTASKS | {"small": SUBTASKS["small"] | {"validators": ["odd.py"]}},
    },
}


@pytest.mark.slow
def test_a_task_with_a_grader_and_validators(workspace):
    write(workspace, GRADED, has_grader=True)
    before = workspace.files()
    outcome = workspace.judge("verify", "add")
    assert (outcome.code, outcome.warnings) == (0, ""), outcome.text
    assert scores(outcome) == {"sum.py": 100, "small.py": 30}
    assert workspace.files() == before

    warnings = workspace.judge("import", "add").warnings
    assert "odd.py" in warnings
    assert "most.py" not in warnings
    imported = workspace.judge("verify", "problems/add")
    assert (imported.code, scores(imported)) == (0, scores(outcome)), imported.text

    workspace.write({"add/public/examples/01.in": "0 2\n"})
    assert (
        "odd.py rejects samples/0-01 as a test of small" in workspace.judge("verify", "add").errors
    )


@pytest.mark.slow
def test_two_steps(workspace):
    steps = """\
        import sys
        if sys.argv[1] == "0":
            print("noise")
            print(sum(map(int, input().split())), file=open(sys.argv[2], "a"))
            {}
        else:
            print(sys.stdin.read() or open(sys.argv[2]).read())
    """
    files = {
        "solution/sum.py": steps.format(""),
        "solution/crash.py": steps.format("1 / 0"),
        "solutions.json": FILES["solutions.json"] | {"crash.py": {"verdict": "runtime_error"}},
        "gen/data": None,
        "tests/mapping": "small a\nall b\n",
        "tests/a.in": "1 2\n",
        "tests/a.out": "3\n",
        "tests/b.in": "3 4\n",
    }
    write(workspace, files, type="TwoSteps")
    assert workspace.judge("import", "add").code == 0
    outcome = workspace.judge("verify", "problems/add")
    assert (outcome.code, scores(outcome)) == (0, {"sum.py": 100, "crash.py": 0}), outcome.text
    live = workspace.run("run", "add/solution/sum.py", "add/tests/b.in")
    assert live.stdout.split() == ["noise", "7"], live.stderr
    assert "two steps" in workspace.judge("export", "problems/add", "-o", "out").errors
