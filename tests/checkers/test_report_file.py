"""`checker_args` with a program that reads its command line as testlib.h does."""

import pytest

LIKE_TESTLIB = """
import sys

def finish(code, prefix, message):
    extra = sys.argv[4:]
    if extra[:1] == ["--group"]:
        del extra[:2]
    if len(extra) > 1:
        code, prefix, message = 3, "FAIL", "Program must be run with the following arguments: ..."
    if len(extra) == 1:
        open(extra[0], "w").write(message)
        print("\\nSee file to check exit message", file=sys.stderr)
    else:
        print(prefix, message, file=sys.stderr)
    sys.exit(code)

"""


@pytest.mark.parametrize("role", ["checker", "interactor"])
@pytest.mark.parametrize(
    ("args", "ending", "verdict", "says"),
    [
        ("1e-6", "finish(1, 'wrong answer', 'too small')", "WA", "too small"),
        ("1e-6", "finish(7, 'points', '0.25 so-so')", "PARTIAL", "so-so"),
        ("1e-6", "finish(0, 'partially correct (0)', '')  # _pc(0)", "JE", "check.py took `check"),
        ("--eps 1", "finish(0, 'ok', '')", "JE", "check.py cannot take `checker_args`"),
        ("--group a", "finish(0, 'ok', 'fine')", "AC", "fine"),
    ],
)
def test_the_verdict_is_right_or_the_cause_is_named(workspace, role, args, ending, verdict, says):
    spec = f"{role}: check.py\ngroups: {{main: {{checker_args: {args}}}}}"
    workspace.problem(spec, {"check.py": LIKE_TESTLIB + ending}, {"main/1": ("1 2", "3")})
    outcome = workspace.write({"a.py": ""}).judge("submit", "a.py", "-p", "sum")
    assert outcome.verdict == verdict
    assert outcome.test["message"].startswith(says)
