"""Exporting and importing keeps verdicts and scores, or says what it cannot keep."""

import os

import pytest

from tests.formats import test_icpc, test_polygon
from tests.support import ROOT, SUM


def results(outcome):
    """By solution: each test's verdict in order, and the score."""
    assert outcome.code == 0, outcome.text
    return {
        os.path.splitext(os.path.basename(s["source"]))[0]: (
            [test["verdict"] for test in s["tests"]],
            s["score"] and round(s["score"], 6),
        )
        for s in outcome.report["submissions"]
    }


def round_trip(workspace, problem, version, target="package"):
    exported = workspace.judge("export", problem, "--format", version, "-o", target)
    assert exported.code == 0, exported.text
    assert workspace.judge("import", target, "-o", "imported").code == 0
    return exported, *(
        results(workspace.judge("verify", path)) for path in (problem, target, "imported")
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "version"),
    [
        ("nearest-point", "icpc-legacy"),
        ("shuffled-cards", "icpc"),
        ("golomb-rulers", "icpc"),
        pytest.param("hidden-number", "icpc", marks=pytest.mark.needs("c")),
    ],
)
def test_a_shipped_problem(workspace, problem, version):
    _, native, package, imported = round_trip(workspace, ROOT / "problems" / problem, version)
    if problem == "golomb-rulers":
        assert native["greedy"][1] == 84.597403
    assert native == package == imported


SCORED = """
    checker: %s
    groups:
      sample: {}
      "small one": {points: 30}
      large: {points: 70, score: sum, requires: ["small one"]}
    solutions:
      half.py: {groups: {large: WA}, score: 65}
"""


@pytest.mark.slow
@pytest.mark.parametrize("version", ["icpc", "icpc-legacy"])
@pytest.mark.parametrize(
    "checker", ["unordered-lines", pytest.param("c.c", marks=pytest.mark.needs("c"))]
)
def test_groups_and_checkers(workspace, version, checker):
    source = "#include <stdio.h>\nint main(int n, char **f) { "
    source += 'return getc(fopen(f[2], "r")) != getc(fopen(f[3], "r")); }'
    tests = dict.fromkeys(["sample/1", "small one/1", "large/2"], ("1 2", "3")) | {
        "large/10": ("2 2", "4")
    }
    workspace.problem(SCORED % checker, {"c.c": source, "solutions/half.py": "print(3)"}, tests)
    exported, native, package, imported = round_trip(workspace, "sum", version, "package.zip")
    assert native == package == imported
    assert native["half"] == (["AC", "AC", "AC", "WA"], 65)
    assert ("what large requires" in exported.warnings) == (version == "icpc-legacy")


def test_the_legacy_format_says_what_it_cannot_hold(workspace):
    problem = ROOT / "problems/shuffled-cards"
    outcome = workspace.judge("export", problem, "--format", "icpc-legacy", "-o", "cards")
    assert "multi-pass" in outcome.warnings
    assert "the time limit" in outcome.warnings


def test_importing_polygon(workspace):
    before = results(test_polygon.scored(workspace).judge("verify", "pkg"))
    outcome = workspace.judge("import", "pkg")
    assert "different points of the tests of b" in outcome.warnings
    assert results(workspace.judge("verify", "sum", "--strict")) == before


def test_importing_says_what_is_lost(workspace):
    files = {
        "data/secret/1.yaml": "args: [x]",
        "submissions/accepted/a.ml": "",
        "submissions/rejected/sum.py": "",
    }
    outcome = test_icpc.package(workspace, test_icpc.TIMED, files).judge("import", "pkg")
    assert "arguments" in outcome.warnings
    assert "unknown languages" in outcome.warnings
    assert workspace.judge("verify", "problems/pkg", "--strict").code == 0


def test_nothing_is_overwritten(workspace):
    workspace.problem().write({"taken/mine.py": SUM})
    assert workspace.judge("export", "sum", "-o", "taken").code == 2
    assert workspace.judge("export", "sum", "-o", "sum").code == 0
    assert workspace.judge("import", "sum/problem.yaml").code == 2
    assert os.listdir(workspace / "taken") == ["mine.py"]


@pytest.mark.slow
def test_an_export_names_the_solutions_that_it_changes_or_drops(workspace):
    checker = "from judge import kit; kit.check(lambda t, o, a: kit.partial(o.int() / 3))"
    files = {"check.py": checker, "solutions/a b.py": SUM, "solutions/a_b.py": SUM}
    files["solutions/third.py"] = "print(1)"
    workspace.problem("checker: check.py\nsolutions: {third.py: PARTIAL}", files)
    outcome = workspace.judge("export", "sum", "-o", "out")
    assert "PARTIAL" in outcome.warnings
    assert "same name" in outcome.warnings
    assert workspace.judge("verify", "out").code == 0
