"""Groups that include the tests of others."""

import pytest

TESTS = {"tiny/1": ("1 2", "3"), "small/1": ("5 5", "10"), "large/1": ("50 50", "100")}
SPEC = """
    validator: v.py
    groups:
      large: {points: 50, include: [small], validator_args: [%d]}
      small: {points: 30, include: [tiny], validator_args: [9]}
      tiny: {points: 20, validator_args: [2]}
"""
FILES = {"v.py": "import sys\nsys.exit(max(map(int, input().split())) > int(sys.argv[1]))"}
EXCEPT_ON = "a, b = map(int, input().split())\nprint(0 if a == %d else a + b)"


@pytest.mark.parametrize(("failing", "score"), [(0, 100), (50, 50), (5, 20), (1, 0)])
@pytest.mark.parametrize("options", [(), ("--all",)])
def test_a_test_runs_once_and_counts_in_each_group(workspace, failing, score, options):
    workspace.problem(SPEC % 99, FILES, TESTS).write({"a.py": EXCEPT_ON % failing})
    submission = workspace.judge("submit", "a.py", "-p", "sum", *options).submission
    assert submission["score"] == score
    assert [test["name"] for test in submission["tests"]] == ["tiny/1", "small/1", "large/1"]
    resumed = workspace.judge("submit", "a.py", "-p", "sum", "--resume", *options)
    assert (resumed.submission["score"], resumed.test["cached"]) == (score, True)


def test_an_included_test_must_be_valid_for_both(workspace):
    tests = TESTS | {"large/1": ("1 1", "2")}
    outcome = workspace.problem(SPEC % 4, FILES, tests).judge("verify")
    assert outcome.code == 2
    assert outcome.errors.startswith("v.py rejects small/1 as a test of large, which includes it")
    assert len(outcome.messages("error")) == 1


def test_a_failure_is_expected_once_in_the_group_that_has_the_test(workspace):
    spec = SPEC % 99 + "    solutions: {a.py: {groups: {small: WA}, score: 20}}"
    workspace.problem(spec, FILES | {"solutions/a.py": EXCEPT_ON % 5}, TESTS)
    assert workspace.judge("verify").of("a.py")["as_expected"]
    workspace.write({"problems/sum/solutions/a.py": EXCEPT_ON % 1})
    assert not workspace.judge("verify").of("a.py")["as_expected"]


def test_a_group_may_have_only_included_tests(workspace):
    spec = "groups: {sample: {}, all: {points: 9, include: sample}}"
    assert workspace.problem(spec).judge("verify").submission["score"] == 9


def test_an_export_repeats_included_tests(workspace):
    workspace.problem(SPEC % 99, FILES, TESTS).write({"a.py": EXCEPT_ON % 5})
    assert workspace.judge("export", "sum", "-o", "out").code == 0
    assert workspace.judge("submit", "a.py", "-p", "out").submission["score"] == 20


@pytest.mark.parametrize(
    ("groups", "says"),
    [
        ("{sample: {include: a}, a: {include: sample}}", "the groups include each other"),
        ("{sample: {include: sampel}}", "did you mean `sample`?"),
        ("{sample: {}, a: {include: sample, checker_args: x}}", "its `checker_args` differs"),
    ],
)
def test_mistakes(workspace, groups, says):
    outcome = workspace.problem(f"groups: {groups}").judge("verify")
    assert outcome.code == 2
    assert says in outcome.errors


@pytest.mark.slow
@pytest.mark.parametrize(("large", "code"), [("TLE", 0), ("WA", 0), ("RTE", 1)])
def test_a_groups_expected_verdict_is_found_behind_an_included_tle(workspace, large, code):
    spec = f"""
    time_limit: 0.2s
    groups: {{small: {{points: 1}}, large: {{points: 1, include: [small]}}}}
    solutions: {{a.py: {{groups: {{small: TLE, large: {large}}}}}}}
    """
    slow_then_wrong = {"solutions/a.py": "x = input()\nwhile x == '1 2': pass"}
    workspace.problem(spec, slow_then_wrong, {"small/1": ("1 2", "3"), "large/1": ("2 2", "4")})
    assert workspace.judge("verify").code == code
