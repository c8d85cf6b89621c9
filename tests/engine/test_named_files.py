"""Problems whose input and output are files with given names."""

import pytest

BOTH = "input_file: add.in\noutput_file: add.out\n"
READS = "total = sum(map(int, open('add.in').read().split()))\n"
WRITES = "print(total, file=open('add.out', 'a'))\n"
FROM_STDIN = "total = sum(map(int, input().split()))\n"


@pytest.mark.parametrize(
    ("spec", "source", "verdict", "says"),
    [
        (BOTH, READS + WRITES + "print('debugging')", "AC", ""),
        (BOTH, READS + WRITES + "import sys; assert not sys.stdin.read()", "AC", ""),
        (BOTH, READS + "open('add.in', 'w'); import os; os.unlink('add.in')\n" + WRITES, "AC", ""),
        (BOTH, READS + "import os; os.write(os.open('add.out', 65, 0), b'%d' % total)", "AC", ""),
        ("input_file: add.in", READS + "print(total)", "AC", ""),
        ("output_file: add.out", FROM_STDIN + WRITES, "AC", ""),
        (BOTH, READS + "print(total)", "WA", "printed to standard output, but the output must go"),
        (BOTH, READS + WRITES.replace("add.out", "ADD.OUT"), "WA", "it wrote `ADD.OUT`, but"),
        (BOTH, READS + "import os; os.mkdir('add.out')", "WA", "must go"),
        (BOTH, READS, "WA", "wrote no file `add.out`"),
        (BOTH, FROM_STDIN + WRITES, "RTE", "standard input is empty: the input is in the file"),
        (BOTH + "output_limit: 1KiB", READS + "total = 'x' * 1024\n" + WRITES, "OLE", ""),
        ("", FROM_STDIN + WRITES, "WA", "wrote `add.out`; the output must go to standard output"),
    ],
)
def test_a_solution(workspace, spec, source, verdict, says):
    workspace.problem(spec, tests={"sample/1": ("1 2", "3"), "sample/2": ("2 2", "4")})
    outcome = workspace.write({"a.py": source}).judge("submit", "a.py", "-p", "sum", "-j", 1)
    assert outcome.verdict == verdict, outcome.text
    assert says in outcome.test["message"]


def test_the_input_does_not_count_as_output(workspace):
    workspace.problem(BOTH + "output_limit: 1KiB", tests={"sample/1": ("1 " * 99999, "99999")})
    workspace.write({"a.py": READS + WRITES})
    assert workspace.judge("submit", "a.py", "-p", "sum").verdict == "AC"


def test_a_file_that_is_handed_in_is_no_output(workspace):
    workspace.problem(BOTH).write({"a/main.py": "", "a/add.out": "3\n"})
    assert workspace.judge("submit", "a", "-p", "sum", "--multi-file").verdict == "WA"


@pytest.mark.needs("containment")
def test_a_repeated_run_starts_with_a_fresh_folder(workspace):
    recursion = "import sys; print('Recursion' + 'Error', file=sys.stderr)"
    workspace.problem(BOTH).write({"a.py": READS + WRITES + recursion})
    workspace.write({"judge.yaml": "languages: {python: {warm_start: always}}"})
    assert workspace.judge("submit", "a.py", "-p", "sum").verdict == "AC"


def test_a_reference_that_uses_the_wrong_channel_writes_no_answers(workspace):
    workspace.problem("output_file: add.out\nreference: sum.py", tests={"sample/1": ("1 2", None)})
    outcome = workspace.judge("lock")
    assert outcome.code == 1
    assert "the output must go to the file `add.out`" in outcome.errors


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("input_file: ../a", "is not a plain file name"),
        ("input_file: stdin", "would be a file of that name"),
        ("input_file: a\noutput_file: a", "the input's name too"),
        ("output_file: a\ninteractor: solutions/sum.py", "only a problem with one run"),
    ],
)
def test_mistakes(workspace, spec, says):
    outcome = workspace.problem(spec).judge("verify")
    assert outcome.code == 2
    assert says in outcome.errors
