"""The judge's language for each of a package's names for one."""

from xml.etree.ElementTree import fromstring

import pytest

from judge.formats.polygon.descriptor import Descriptor
from judge.languages.catalog import built_in
from judge.parsing.yaml_files import YamlReader
from tests.formats import test_icpc
from tests.support import SUM_C


@pytest.mark.parametrize(
    ("kind", "name", "id"),
    [
        ("cpp.g++", "a.cpp", "cpp14"),
        ("cpp.g++11", "a.cpp", "cpp11"),
        ("cpp.g++14", "a.cpp", "cpp14"),
        ("cpp.g++17", "a.cpp", "cpp17"),
        ("cpp.ms2017", "a.cpp", "cpp17"),
        ("c.gcc", "a.cpp", "c"),
        ("pas.dpr", "a.dpr", "delphi"),
        ("java21", "a.java", "java"),
        ("rust.2021", "a.rs", "rust"),
        ("cpp.msys2-mingw64-9-g++17", "a.cpp", "cpp17"),
        ("cpp.gcc11-64-winlibs-g++20", "a.cpp", "cpp"),
        ("cpp.gcc14-64-msys2-g++23", "a.cpp", "cpp23"),
        ("csharp.mono", "a.cs", "csharp"),
        ("pas.fpc", "a.pas", "pascal"),
        ("python.pypy3-64", "a.py", "pypy"),
    ],
)
def test_polygon(tmp_path, kind, name, id):
    (tmp_path / "problem.xml").write_text("<problem/>")
    (tmp_path / name).touch()
    solution = fromstring(f'<solution><source path="{name}" type="{kind}"/></solution>')
    program = Descriptor(tmp_path / "problem.xml", []).program(solution)
    assert built_in(YamlReader()).language_of(program).id == id


@pytest.mark.needs("shell")
def test_icpc_calls_the_shell_bash(workspace):
    files = {
        "submissions/accepted/sum.bash": "read a b; echo $((a + b))",
        "submissions/submissions.yaml": "accepted/sum.bash: {language: bash}",
    }
    package = test_icpc.package(workspace, test_icpc.TIMED + "\nlanguages: [bash]", files)
    submission = package.judge("verify", "pkg").of("sum.bash")
    assert (submission["verdict"], submission["language"]) == ("AC", "shell")


@pytest.mark.needs("cpp17")
def test_a_standard_of_cpp_has_its_time_multiplier(workspace):
    workspace.problem("time_limit: 1\ntime_multipliers: {cpp: 3}").write({"a.cpp": SUM_C})
    outcome = workspace.judge("submit", "a.cpp", "-p", "sum", "--language", "cpp17")
    assert outcome.submission["time_limit_ms"] == 3000


@pytest.mark.needs("pascal")
def test_a_pascal_unit_is_no_program(workspace):
    assert workspace.attempt("a.pas", "unit main; interface implementation end.").verdict == "CE"


def test_a_build_script_is_part_of_a_folder_that_is_one_program(workspace):
    workspace.problem().write({"a/main.py": "import b", "a/b.py": "print(3)", "a/run.sh": ""})
    assert workspace.judge("submit", "a", "-p", "sum").verdict == "AC"


def test_a_script_among_the_solutions_is_judged_only_if_it_is_listed(workspace):
    outcome = workspace.problem(files={"solutions/run.sh": "echo 3"}).judge("verify")
    assert outcome.verdict == "AC"
    assert "may be a tool" in outcome.warnings
    outcome = workspace.problem("solutions: {run.sh: AC}").judge("verify")
    assert outcome.of("run.sh")["verdict"] == "AC"
