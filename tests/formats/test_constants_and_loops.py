"""`constants`, and generator commands with `for`."""

import json

import pytest

from tests.web.serving import serving

ECHO = {"generators/g.py": "import sys\nprint(*sys.argv[1:])"}
COUNTS = {"solutions/sum.py": "print(len(input()))"}


def inputs(workspace):
    tests = json.loads((workspace / "testdata/sum/lock.json").read_text())["tests"]
    return [(workspace / f"testdata/sum/{name}.in").read_text().strip() for name in tests]


def locked(workspace, generate, more=""):
    spec = f"{more}reference: sum.py\ngroups:\n  all:\n    generate: {generate}"
    return workspace.problem(spec, ECHO | COUNTS, {}).judge("lock")


def test_a_constant_reaches_the_spec_and_the_jurys_sources(workspace):
    spec = """
        constants: {n: %s, seconds: 3}
        time_limit: {{seconds}}s
        validator: v.py
        reference: sum.py
        groups:
          all: {validator_args: [{{n}}], generate: [g.py {{n}} 1]}
    """
    validator = "import sys; assert input() == '{{n}} 1' == sys.argv[1] + ' 1'; '{{other}}'"
    workspace.problem(spec % 7, ECHO | {"v.py": validator}, {})
    assert workspace.judge("lock", "--strict").code == 0
    assert inputs(workspace) == ["7 1"]
    assert workspace.judge("verify").submission["time_limit_ms"] == 3000

    stale = workspace.problem(spec % 8, tests={}).judge("verify")
    assert stale.code == 1
    assert "the constant n has changed from 7 to 8" in stale.text
    again = workspace.judge("lock").text
    assert "the constant n has changed from 7 to 8" in again
    assert "(g.py 8 1)" in again
    assert "(g.py 7 1)" in again
    assert "unchanged" in workspace.judge("lock").text


def test_a_constant_stays_text_within_its_value(workspace):
    assert locked(workspace, "[g.py '{{x}}']", "constants: {x: 'a], b: #'}\n").code == 0
    assert inputs(workspace) == ["a], b: #"]


def test_only_declared_names_are_replaced(workspace):
    assert locked(workspace, "['g.py {{n}}']").warnings == ""
    assert inputs(workspace) == ["{{n}}"]
    assert (
        "did you mean `max_n`?"
        in locked(workspace, "[g.py {{maxn}}]", "constants: {max_n: 1}\n").warnings
    )


def test_a_submission_is_left_as_it_is(workspace):
    workspace.problem("constants: {n: 3}").write({"a.py": "print(len('{{n}}') - 2)"})
    assert workspace.judge("submit", "a.py", "-p", "sum").verdict == "AC"


@pytest.mark.slow
def test_a_constant_reaches_the_statement_and_the_editorial(workspace):
    files = {"statement.md": "At most {{n}} apples.", "editorial.md": "Try all {{n}} of {{m}}."}
    workspace.problem("constants: {n: 250}", files)
    with serving(workspace) as server:
        page = server.ask("/problems/sum").body.decode()
    assert "At most 250 apples." in page
    assert "Try all 250 of {{m}}." in page
    workspace.judge("export", "sum", "-o", "out")
    assert (workspace / "out/statement/problem.en.md").read_text() == "At most 250 apples.\n"


def test_for_makes_every_combination(workspace):
    loop = "[{run: 'g.py {a} --b={b} {1..2} {c}', for: {a: [x, y z], b: '{8..9}'}}]"
    assert locked(workspace, loop).code == 0
    assert inputs(workspace) == [
        f"{a} --b={b} {n} {{c}}" for a in ("x", "y z") for b in (8, 9) for n in (1, 2)
    ]
    assert "g.py 'y z' " in (workspace / "testdata/sum/lock.json").read_text()


@pytest.mark.parametrize(
    ("generate", "more", "says"),
    [
        ("[{run: g.py, for: {a: [1]}}]", "", "the command has no `{a}`"),
        ("[{run: 'g.py {a}', for: {a: []}}]", "", "there are no values"),
        ("[{for: {a: [1]}}]", "", "the command is missing"),
        ("[{run: 'g.py {a} {1..200}', for: {a: '{1..200}'}}]", "", "limit of 10,000"),
        ("[g.py]", "constants: {a-b: 1}\n", "only letters, digits and underscores"),
        ("[g.py]", "constants: {a: 1, b: {{a}}}\n", "cannot be made of others"),
        ("[g.py]", "constants: {a: [1]}\n", "expected a single value"),
    ],
)
def test_mistakes(workspace, generate, more, says):
    outcome = locked(workspace, generate, more)
    assert outcome.code == 2
    assert says in outcome.errors


@pytest.mark.parametrize(("word", "is_hinted"), [("{star,path}", True), ("[a-z]{1,5}", False)])
def test_braces_with_commas_stay_literal(workspace, word, is_hinted):
    outcome = locked(workspace, f"['g.py {word}']")
    assert inputs(workspace) == [word]
    assert ("for: {x: [star, path]}" in outcome.text) == is_hinted
    assert not outcome.warnings


@pytest.mark.parametrize(
    ("tolerance", "is_warned"), [("1e-18", True), ("1e-12", False), (0, False)]
)
def test_a_tolerance_that_no_double_can_meet(workspace, tolerance, is_warned):
    outcome = workspace.problem(f"checker: {{tolerance: {tolerance}}}").judge("verify")
    assert ("a double has about 16 digits" in outcome.warnings) == is_warned
