import zipfile

import pytest

from judge.statements.samples import MAX_SAMPLE_BYTES, Sample, Turn, samples_of
from tests.statements.problems import load, package
from tests.support import ROOT


def shown(folder):
    return samples_of(load(folder), lambda problem, path: True)


def packed(workspace, problem):
    outcome = workspace.judge("export", problem, "--format", "samples", "-o", "pack.zip")
    assert outcome.code == 0, outcome.text
    with zipfile.ZipFile(workspace / "pack.zip") as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        files = {name.removeprefix("pack/"): archive.read(name).decode() for name in names}
    (workspace / "pack.zip").unlink()
    return files, outcome.warnings


def test_files_beside_a_sample_change_what_is_shown_and_handed_out(workspace):
    files = {
        "1.out": "3.0\n",
        "2.in.statement": b"\xef\xbb\xbfshown\r\n",
        "2.ans.statement": "x" * (MAX_SAMPLE_BYTES + 1),
        "2.in.download": "given\n",
        "3.interaction": "<1\n<2\n>? 3\n---\n>4\n",
    }
    more = {"attachments/tool.py": "pass\n", "submissions/accepted/a.py": "print(3)\n"}
    folder = package(workspace, {f"data/sample/{name}": t for name, t in files.items()} | more)
    (folder / "attachments/link").symlink_to(ROOT / "README.md")
    passes = ((Turn("jury", "1\n2\n"), Turn("solution", "? 3\n")), (Turn("solution", "4\n"),))
    assert shown(folder) == [
        Sample("1", "1 2\n", "3.0\n"),
        Sample("2", "shown\n", "x" * MAX_SAMPLE_BYTES + "\n", is_whole=False),
        Sample("3", None, None, passes),
    ]
    assert samples_of(load(folder), lambda problem, path: False) == []
    assert packed(workspace, "pack")[0] == {
        "samples/1.in": "1 2\n",
        "samples/1.ans": "3.0\n",
        "samples/2.in": "given\n",
        "samples/3.interaction": files["3.interaction"],
        "attachments/tool.py": "pass\n",
    }


@pytest.mark.slow
def test_an_answer_that_the_checker_rejects_is_not_handed_out(workspace):
    checker = """
        from judge import kit

        def check(test, output, answer):
            if output.int() != test.int() + test.int():
                kit.reject("not the sum")

        kit.check(check)
    """
    spec = """
        checker: check.py
        reference: sum.py
        groups:
          sample: {generate: [one.py]}
          secret: {}
    """
    tests = {"sample/1": ("1 2", "3"), "sample/2": ("2 2", "0"), "secret/1": ("7 7", "14")}
    workspace.problem(spec, {"check.py": checker, "generators/one.py": "print(5, 6)"}, tests)
    files, warnings = packed(workspace, "sum")
    assert sorted(files.values()) == ["1 2\n", "11\n", "2 2\n", "3\n", "5 6\n"]
    assert "the answer of sample/2 is not shown" in warnings

    workspace.write({"testdata/sum/sample/2.out": "4\n"})
    files, warnings = packed(workspace, "sum")
    assert (files["samples/2.ans"], warnings) == ("4\n", "")

    workspace.write({"testdata/sum/sample/2.out": "5\n"})
    refused = workspace.judge("export", "sum", "--format", "samples", "-o", "pack.zip")
    assert "the checker rejects testdata/sum/sample/2.out: not the sum" in refused.errors


@pytest.mark.slow
def test_golomb_rulers_shows_real_rulers_and_gives_every_input(workspace):
    folder = ROOT / "problems/golomb-rulers"
    assert [sample.output for sample in shown(folder)] == ["0 1\n", "0 1 3\n"]
    files, warnings = packed(workspace, folder)
    assert not warnings
    assert [name for name in files if name.endswith(".ans")] == [
        "samples/2-marks.ans",
        "samples/3-marks.ans",
    ]
    statement = (folder / "statement.md").read_text()
    for name in load(folder).tests:
        assert f"| `{name.split('/')[1]}.out` | {files[f'inputs/{name}.in'].strip()} |" in statement


def test_a_score_or_an_interactors_secret_is_no_sample(workspace):
    folder = workspace.problem("output_only: true\nchecker: c.py", {"c.py": ""}) / "problems/sum"
    assert shown(folder) == [Sample("1", "1 2\n", None)]
    workspace.problem("interactor: c.py")
    assert shown(folder) == []


def test_polygons_examples_are_those_of_its_statement(workspace):
    statement = r"""
        \begin{problem}{Sum}{standard input}{standard output}{1 second}{256 megabytes}
        \begin{example}
        \exmpfile{example.01}{example.01.a}%
        \exmp{5 \% 6
        }{11
        }%
        \exmpfile{../../../outside}{example.01.a}%
        \end{example}
        \end{problem}
    """
    descriptor = """
        <problem short-name="sum">
          <statements>
            <statement language="russian" path="en/problem.tex" type="application/x-tex"/>
          </statements>
          <judging><testset name="tests">
            <time-limit>1000</time-limit><memory-limit>268435456</memory-limit>
            <input-path-pattern>tests/%02d</input-path-pattern>
            <answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests><test method="manual" sample="true"/></tests>
          </testset></judging>
          <assets><checker><source path="check.py" type="python.3"/></checker></assets>
        </problem>
    """
    files = {"problem.xml": descriptor.strip(), "tests/01": "9 9\n", "tests/01.a": "18\n"}
    files["check.py"] = ""
    files |= {"en/problem.tex": statement, "en/example.01": "1 2\n", "en/example.01.a": "3\n"}
    workspace.write({"outside": "0"} | {f"problems/p/{name}": t for name, t in files.items()})
    folder = workspace / "problems/p"
    assert shown(folder) == [Sample("01", "1 2\n", "3\n"), Sample("02", "5 % 6\n", "11\n")]
    assert [document.language for document in load(folder).files.statements] == ["ru"]
