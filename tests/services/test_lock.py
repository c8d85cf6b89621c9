"""Catching regressions of the tests and their answers."""

import json
import os
from hashlib import sha256

import pytest

pytestmark = pytest.mark.slow

SPEC = """
    reference: sum.py
    groups:
      sample: {}
      big:
        generate:
          - make.py {5..6}
"""
REFERENCE = "problems/sum/solutions/sum.py"
GENERATOR = "problems/sum/generators/make.py"
LOCK = "testdata/sum/lock.json"


@pytest.fixture
def unlocked(workspace):
    tests = {"sample/mine": ("1 2", "3"), "sample/written": ("2 2", None)}
    return workspace.problem(
        SPEC, {"generators/make.py": "import sys; print(sys.argv[1], 1)"}, tests
    )


@pytest.fixture
def locked(unlocked):
    assert unlocked.judge("lock").code == 0
    return unlocked


def copies(workspace):
    return {path.name: path.read_text() for path in (workspace / "testdata/sum/big").iterdir()}


def test_lock_writes_missing_answers_and_the_hashes(locked):
    assert (locked / "testdata/sum/sample/written.ans").read_text() == "4\n"
    lock = json.loads((locked / LOCK).read_text())
    assert lock["schema"] == 1
    assert lock["tests"]["sample/mine"] == {
        "input": sha256(b"1 2\n").hexdigest(),
        "answer": sha256(b"3\n").hexdigest(),
        "answer_by": "user",
    }
    assert [test["answer_by"] for test in lock["tests"].values()] == ["user", *["reference"] * 3]
    assert locked.judge("verify", "--strict").code == 0


def test_no_lock_is_a_warning_and_verify_stores_no_answer(unlocked):
    outcome = unlocked.judge("verify")
    assert (outcome.code, outcome.verdict) == (0, "AC")
    assert "judge lock sum" in outcome.warnings
    assert unlocked.judge("verify", "--strict").code == 1
    assert not (unlocked / "testdata/sum/sample/written.ans").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("testdata/sum/sample/mine.ans", "3", "4", "sample/mine: the answer differs"),
        ("testdata/sum/sample/mine.in", "1 2", "2 1", "sample/mine: the input differs"),
        (GENERATOR, ", 1", ", 2", "`make.py 5` no longer prints the locked input"),
        (REFERENCE, "sum", "max", "big/gen-make-"),
        (REFERENCE, "print(", "print('', ", "sample/written: the reference no longer prints"),
        (REFERENCE, "int,", "absent,", "the reference exited with code 1"),
        (REFERENCE, "print(", "print((", "does not compile"),
        ("problems/sum/problem.yaml", "5..6", "5..7", "is not in the lock"),
        ("problems/sum/problem.yaml", "5..6", "5..5", "is in the lock, but is gone"),
    ],
)
def test_a_change_fails_and_names_the_test(locked, file, old, new, says):
    locked.edit(file, old, new)
    outcome = locked.judge("verify")
    assert outcome.code == 1
    assert says in outcome.errors


def test_a_deleted_answer_fails_until_it_is_written_again(locked):
    (locked / "testdata/sum/sample/written.ans").unlink()
    assert "sample/written: its locked answer is gone" in locked.judge("verify").errors
    assert (locked.judge("lock").code, locked.judge("verify").code) == (0, 0)


def test_nothing_is_judged_on_generated_data_that_has_changed(locked):
    locked.edit(GENERATOR, ", 1", ", 2")
    for outcome in (locked.judge("submit", REFERENCE), locked.judge("verify")):
        assert (outcome.code, outcome.report["submissions"]) == (1, [])
    assert "changed the input of big/gen-make-" in locked.judge("lock").text
    assert locked.judge("submit", REFERENCE).code == 0


def test_lock_refreshes_only_its_own_unedited_answers(locked):
    mine, written = (locked / f"testdata/sum/sample/{name}.ans" for name in ("mine", "written"))
    locked.edit(REFERENCE, "print(", "print('', ")
    assert "changed the answer of sample/written" in locked.judge("lock").text
    assert (mine.read_text(), written.read_text()) == ("3\n", " 4\n")

    written.write_text("4  \n")
    for _ in range(2):
        assert locked.judge("lock").code == 0
        assert written.read_text() == "4  \n"


@pytest.mark.parametrize("name", ["mine", "written"])
def test_the_reference_is_held_against_the_users_answer(locked, name):
    before = (locked / LOCK).read_text()
    locked.write({f"testdata/sum/sample/{name}.ans": "9\n"})
    outcome = locked.judge("lock")
    assert outcome.code == 1
    assert f"sample/{name}: the reference gets WA" in outcome.errors
    assert (locked / f"testdata/sum/sample/{name}.ans").read_text() == "9\n"
    assert (locked / LOCK).read_text() == before


def test_copies_are_never_read_and_stale_ones_go(locked):
    before = copies(locked)
    assert sorted(before.values()) == ["5 1\n", "6\n", "6 1\n", "7\n"]
    locked.write({f"testdata/sum/big/{name}": "0 0\n" for name in [*before, "gen-old-0123abcd.in"]})
    assert locked.judge("verify", "--strict").code == 0
    assert copies(locked) == before


@pytest.mark.parametrize("name", ["gen-mine.in", "gen-random-100000.in", "gen-random-10000000.in"])
def test_a_file_that_only_looks_generated_is_kept(locked, name):
    locked.write({f"testdata/sum/big/{name}": "by hand\n"})
    assert "not read as a test" in locked.judge("verify").warnings
    assert name in copies(locked)


def test_adding_a_generated_test_renames_none(locked):
    before = copies(locked)
    locked.edit("problems/sum/problem.yaml", "5..6", "4..6")
    locked.judge("lock")
    assert before.items() < copies(locked).items()


def test_a_failing_generator_is_a_judge_error(locked):
    locked.edit(GENERATOR, "argv[1]", "argv[9]")
    outcome = locked.judge("verify")
    assert outcome.code == 3
    assert "IndexError" in outcome.errors


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", '{"schema": 2}', '{"schema": 1, "tests": []}'])
def test_a_lock_that_cannot_be_read_is_kept(locked, text):
    locked.write({LOCK: text})
    assert (locked.judge("verify").code, locked.judge("lock").code) == (2, 2)
    assert (locked / LOCK).read_text() == text


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: path.symlink_to("absent")])
def test_a_lock_that_is_not_a_file(unlocked, make):
    make(unlocked / LOCK)
    for command in ["verify"], ["lock"], ["submit", REFERENCE]:
        outcome = unlocked.judge(*command)
        assert outcome.code == 2
        assert "cannot read the lock" in outcome.errors
