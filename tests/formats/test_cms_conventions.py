"""What real tasks of CMS, cmsMake and task-maker have, beyond what CMS's manual describes."""

import pytest

from judge.core.diagnostics import Refusal
from judge.parsing.yaml_files import YamlReader
from judge.workspace.loading import load_problem
from tests.formats.test_cms import SPEC, STORED, task
from tests.support import SUM

ECHO = "import sys\nprint(*sys.argv[1:])\n"
GENERATED = {"gen/GEN": "1 2\n3 4\n30 40\n", "gen/generatore.py": ECHO, "sol/soluzione.py": SUM}


def load(workspace):
    return load_problem(workspace / "add", YamlReader())


def link(workspace, name, target):
    (workspace / name).parent.mkdir(parents=True, exist_ok=True)
    (workspace / name).symlink_to(target)


@pytest.mark.parametrize(
    ("files", "settings", "warning"),
    [
        (GENERATED, "n_input: 7", "gen/GEN has 3 tests"),
        (GENERATED, "n_input: 7\nscore_type: GroupMin\nscore_type_parameters: [[9, 3]]", "has 3"),
        (GENERATED | {"gen/valida.py": "", "gen/valida.c": ""}, "", "have the same role"),
        (STORED | GENERATED | {"gen/generatore.cpp": ""}, "", "have the same role"),
        (STORED | {"gen/GEN": "#ST: 100\n#STNAME: all of it\n1\n2\n3"}, "", "name is not used"),
        (STORED | {"gen/cases.gen": ": GEN g gen/g.py\n: SUBTASK 9\n1\n2\n3"}, "", "no file"),
        (STORED | {"gen/cases.gen": ": SUBTASK 9\n: VAL v\n" + ": COPY a\n" * 3}, "", "ignored"),
        (STORED | {"check/manager.py": ""}, "user_io: pipes", "as CMS does"),
        (STORED | {"sol/grader.cpp": "", "sol/plot.py": ""}, "", "no grader for Python"),
        (STORED, "output_optional_testcases: '1'", "only programs"),
        (STORED, "token_mode: disabled\ntoken_mode: infinite", "duplicate key"),
    ],
)
def test_what_cannot_change_a_verdict_is_a_warning(workspace, files, settings, warning):
    task(workspace, files, SPEC + settings)
    loaded = load(workspace)
    assert len(loaded.problem.tests) == 3
    assert any(warning in one.message for one in loaded.warnings)


def test_leftovers_that_cms_does_not_look_at(workspace):
    files = {"sol/grader.h": "", "cor/correttore.c": "", "cor/correttore.pas": ""}
    task(workspace, STORED | files | {"cor/correttore": b"\x7fELF"}, SPEC + "output_only:")
    problem = load(workspace).problem
    assert problem.checking.checkers[0].program.path.name == "correttore"
    assert not problem.policy.build_rules.needs_grader
    assert not problem.is_output_only
    (workspace / "add/cor/correttore").unlink()
    with pytest.raises(Refusal, match="have the same role"):
        load(workspace)


def test_a_limit_that_is_given_twice_is_refused(workspace):
    task(workspace, STORED, SPEC + "time_limit: 5")
    with pytest.raises(Refusal, match="duplicate key"):
        load(workspace)


@pytest.mark.parametrize("name", ["gen/valida.py", "gen/valida", "sol/old.py", "testo/testo.pdf"])
def test_a_link_that_leads_away_is_left_out(workspace, name):
    task(workspace, GENERATED)
    link(workspace, f"add/{name}", "/bin/true" if "valida" in name else "/bin/sh")
    loaded = load(workspace)
    authoring = loaded.problem.authoring
    assert (authoring.validators, len(authoring.solutions)) == ((), 1)
    assert not loaded.problem.files.statements
    assert [one.level for one in loaded.warnings] == ["warning"]


def test_a_checker_may_be_shared_in_a_contest_but_must_be_there(workspace):
    task(workspace.write({"contest.yaml": "", "shared/checker.py": ""}), STORED)
    link(workspace, "add/check/checker.py", "../../shared/checker.py")
    assert load(workspace).problem.checking.checkers
    (workspace / "shared/checker.py").unlink()
    with pytest.raises(Refusal, match="is not a file"):
        load(workspace)


def test_the_settings_may_lie_beside_the_folder_in_italian(workspace):
    task(workspace, STORED, "nome_breve: somma\nnome:\ntimeout: 0.5\nmemlimit: 16", "../add.yaml")
    problem = load(workspace).problem
    assert (problem.id, problem.limits.time, problem.task.input_file) == ("somma", 0.5, "input.txt")


def test_where_answers_come_from_without_an_official_solution(workspace):
    copies = {"gen/GEN": "#COPY: testo/a.txt", "testo/a.txt": "1 2", "output/output0.txt": "3"}
    task(workspace, copies)
    assert all(case.has_answer for case in load(workspace).problem.tests.values())
    task(workspace, {"gen/GEN": "1 2", "gen/generator.py": ECHO})
    task(workspace, {"sol/any.py": SUM, "sol/fast.py": f"# @check-accepted: *\n{SUM}"})
    assert load(workspace).problem.authoring.reference.path.name == "fast.py"


@pytest.mark.slow
def test_generators_and_validators_run_as_under_task_maker(workspace):
    reads = "#!/usr/bin/env python2\nmost = open('constraints.yaml').read().split()[1]\n"
    files = {
        "gen/GEN": "1\n",
        "gen/constraints.yaml": "MAXN: 7\n",
        "gen/generatore.py": reads + "import os\nos.system(f'echo {most} 1')",
        "gen/valida.py": reads + "assert input().split()[0] == most",
    }
    task(workspace, GENERATED | files)
    outcome = workspace.judge("verify", "add")
    assert (outcome.code, outcome.warnings) == (0, "")
    task(workspace, {"gen/generatore.py": "print 1, 2"})
    (found,) = workspace.judge("verify", "add").report["diagnostics"]
    assert (found["file"], "Python 2" in found["message"]) == ("add/gen/generatore.py", True)


@pytest.mark.needs("cpp17")
def test_cpp_is_built_in_the_first_standard_that_compiles_it(workspace):
    main = 'extern "C" int puts(const char *);\nint main() { puts(__cplusplus == %s ? "3" : "0"); }'
    files = {
        "input/input0.txt": "1 2\n",
        "output/output0.txt": "3\n",
        "sol/solution.cpp": main % "201703",
        "sol/new.cpp": "// @check-accepted: *\nconsteval int f() { return 202002; }\n"
        + main % "f()",
    }
    task(workspace, files)
    assert workspace.judge("verify", "add").code == 0
    workspace.judge("import", "add")
    assert (workspace / "problems/add/problem.yaml").read_text().count("language: cpp17") == 1


GEN_TOML = """
    samples = 1
    MOST = 30
    [group.tiny]
    testcases = [{args = "3 $#", repeat = 2, group_name = "twins"}]
    [subtask.examples]
    score = 0
    include = ["samples"]
    [subtask.small]
    score = 40
    MOST = 9.0
    include = ["twins"]
    testcases = ["$MOST 1"]
    [subtask.all]
    score = 60
    include = ["*"]
    testcases = [["$MOST", "a b"]]
"""


def test_task_toml_and_gen_toml(workspace):
    files = {"gen/gen.toml": GEN_TOML, "gen/generator.py": ECHO, "gen/validator.py": ""}
    files |= {"statement/add.input0.txt": "1 2\n", "sol/solution.py": SUM}
    task(workspace, files, 'title = "Add"\ntime_limit = 1.5\nmemory_limit = 64', "task.toml")
    problem = load(workspace).problem
    assert (problem.name, problem.limits.time, problem.task.input_file) == ("Add", 1.5, None)
    assert {
        name: case.generation and case.generation.args for name, case in problem.tests.items()
    } == {
        "examples/000": None,
        "small/001": ("3", "1"),
        "small/002": ("3", "2"),
        "small/003": ("9", "1"),
        "all/004": ("30", "a b"),
    }
    groups = [(group.points, len(group.tests)) for group in problem.groups]
    assert groups == [(0, 1), (40, 3), (60, 5)]
    assert problem.tests["small/001"].settings.validator_args[-1] == "small"
    task(workspace, {"gen/gen.toml": GEN_TOML.replace('twins"]', 'twin"]')}, name="unused")
    with pytest.raises(Refusal, match="no group is called `twin`"):
        load(workspace)
