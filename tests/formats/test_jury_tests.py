"""The tests of a native problem's validator and checker, in jury_tests/."""

import pytest

SPEC = "validator: v.py\nchecker: c.py\ngroups: {sample: {validator_args: [5]}}"
JURY = {
    "v.py": "import sys\nsys.exit(int(input().split()[0]) > int((sys.argv[1:] or [99])[0]))",
    "c.py": "import sys\nsys.exit(open(sys.argv[2]).read() != open(sys.argv[3]).read())",
}


def output(kind, text):
    return {f"{kind}/a.in": "1 2\n", f"{kind}/a.ans": "3\n", f"{kind}/a.out": text}


@pytest.mark.parametrize(
    ("files", "code", "says"),
    [
        ({"invalid_input/a.in": "100 1"} | output("invalid_output", "4"), 0, ""),
        (output("valid_output", b"\xef\xbb\xbf3\r\n"), 0, ""),
        ({"invalid_input/sample/a.in": "6 1"}, 0, ""),
        ({"invalid_input/a.in": "6 1"}, 1, "invalid_input/a should be rejected"),
        (output("invalid_output", "3\n"), 1, "invalid_output/a should be rejected, but is AC"),
        (output("valid_output", "4\n"), 1, "valid_output/a should be accepted, but is WA"),
        ({"valid_output/a.in": "1 2", "valid_output/a.ans": "3"}, 2, "has no a.out"),
        ({"invalid_inputs/a.in": "1 2"}, 0, "did you mean `invalid_input`?"),
    ],
)
def test_verify_runs_them(workspace, files, code, says):
    workspace.problem(SPEC, JURY | {f"jury_tests/{name}": text for name, text in files.items()})
    outcome = workspace.judge("verify")
    assert outcome.code == code, outcome.text
    assert says in outcome.text
