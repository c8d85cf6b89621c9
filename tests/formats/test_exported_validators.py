"""An export's output validator, built and called as other judges do, agrees with the judge."""

import os
import subprocess
import threading

import pytest
import yaml

from tests.checkers.test_report_file import LIKE_TESTLIB

CHECKER = LIKE_TESTLIB + "exec(open(sys.argv[1]).read())\n"
"""A checker that does what the test's input says."""

FRACTION = "score_multiplier.txt"
CASES = [
    ("finish(0, 'ok', '')", "", 42, {}),
    ("finish(1, 'wrong answer', 'usage: check.py')", "", 43, {}),
    ("finish(3, 'FAIL', '')", "", 1, {}),
    ("1 / 0", "", 1, {}),
    ("sys.exit('usage: check.py INPUT ANSWER FEEDBACK')", "", 1, {}),
    ("print('Usage: x <input> <output> <answer>'); sys.exit(2)", "", 1, {}),
    ("sys.exit('usage of memory is too high')", "", 43, {}),
    ("finish(7, 'points', '0.25')", "", 43, {}),
    ("finish(7, 'points', '0.25 so-so')", "score=fraction report", 42, {FRACTION: 0.25}),
    ("finish(1, 'wrong answer', '')", "score=fraction report", 43, {}),
    ("finish(0, 'ok', '')", "--eps 1", 1, {}),
    ("finish(7, 'points', '1.5')", "score=fraction", 1, {}),
    ("finish(7, 'points', 'nan')", "score=raw", 1, {}),
    ("finish(7, 'points', '5')", "score=8 out_of=10", 42, {"score.txt": 4}),
    ("finish(7, 'points', '5')", "out_of=ignored", 42, {}),
    ("finish(7, 'points', '0.5')", "full_score=8", 43, {}),
    ("finish(7, 'points', '1234')", "score=raw", 42, {"score.txt": 1234}),
    ("finish(7, 'points', 'points_info=a')", "", 1, {}),
    ("finish(7, 'points', 'points_info=a')", "score=fraction out_of=ignored", 42, {FRACTION: 1}),
    ("finish(7, 'points', 'points_info=a')", "score=8", 1, {}),
    ("finish(50, 'partially correct (50)', '')", "score=8", 42, {"score.txt": 4}),
    ("finish(1, 'wrong answer', 'x\\npartially correct (100)')", "", 43, {}),
    ("sys.exit(sys.argv[4:] != ['score=1'])", "-- score=1", 42, {}),
]


def built(folder):
    subprocess.run(["./build"], cwd=folder, check=True)
    return folder / "run"


def ask(program, folder, test, args=()):
    """The exit code and the score files, for a call with relative paths, as DOMjudge makes."""
    (folder / "feedback").mkdir(parents=True)
    (folder / "in").write_text(test)
    (folder / "ans").touch()
    command = [program, "in", "ans", "feedback", *args]
    done = subprocess.run(command, cwd=folder, input=b"", capture_output=True)
    scores = {path.name: float(path.read_text()) for path in folder.glob("feedback/score*")}
    return done.returncode, scores


def exported(workspace, format, folder):
    assert workspace.judge("export", "sum", "--format", format, "-o", "out").code == 0
    return built(workspace / "out" / folder)


@pytest.mark.slow
def test_each_ending_of_a_checker(workspace):
    workspace.problem("checker: check.py", {"check.py": CHECKER})
    run = exported(workspace, "icpc", "output_validator")
    for number, (ending, args, *wanted) in enumerate(CASES):
        assert list(ask(run, workspace / str(number), ending, args.split())) == wanted, ending


def test_a_report_file_does_not_turn_a_partial_score_into_a_verdict(workspace):
    workspace.problem("checker: check.py", {"check.py": CHECKER + "# _pc(0)"})
    run = exported(workspace, "icpc", "output_validator")
    assert ask(run, workspace / "a", "finish(0, 'partially correct (0)', '')", ["1e-6"]) == (1, {})


@pytest.mark.parametrize("role", ["checker", "interactor"])
def test_domjudge_passes_no_arguments_so_the_adapter_knows_them(workspace, role):
    spec = f"{role}: j.py\ngroups: {{a: {{checker_args: [--group, a b]}}, b: {{}}}}"
    with_args, without = (
        "sys.exit(sys.argv[4:] != ['--group', 'a b'])",
        "sys.exit(len(sys.argv) - 4)",
    )
    workspace.problem(spec, {"j.py": CHECKER}, {"a/1": (with_args, ""), "b/1": (without, "")})
    run = exported(workspace, "domjudge", "output_validators/adapter")
    run = run.rename(run.with_name("runjury"))
    assert ask(run, workspace / "a", f"{with_args}\n") == (42, {})
    assert ask(run, workspace / "b", f"{without}\n") == (42, {})
    assert ask(run, workspace / "c", "finish(0, 'ok', '')") == (1, {})


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="the adapter looks in /proc")
def test_a_solution_may_read_until_the_interactor_has_finished(workspace):
    interactor = "from judge import kit; kit.interact(lambda test, solution: kit.send('bye'))"
    workspace.problem("interactor: talk.py", {"talk.py": interactor})
    command = [exported(workspace, "icpc", "output_validator"), os.devnull, os.devnull, "."]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=workspace.root, **pipes) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        assert process.stdout.read() == b"bye\n"
        watchdog.cancel()
    assert process.returncode == 42


def test_a_checker_and_a_validator_in_the_protocol_of_cms(workspace):
    spec = "checker: {program: c.py, protocol: cms}\nvalidator: {program: v.py, protocol: cms}"
    files = {"c.py": "import sys; print(open(sys.argv[1]).read())"}
    files["v.py"] = "import os, sys; sys.exit(open(sys.argv[1]).read() == os.environ.get('BAD'))"
    run = exported(workspace.problem(spec, files), "icpc", "output_validator")
    assert ask(run, workspace / "a", "0.5", ["score=8"]) == (42, {"score.txt": 4})
    assert ask(run, workspace / "b", "0", ["score=8"]) == (43, {})
    validate = built(workspace / "out/input_validators/validator1")
    codes = [subprocess.run([validate, "BAD=x"], input=text).returncode for text in (b"x", b"y")]
    assert codes == [43, 42]


def test_validator_args_keep_their_spaces_where_flags_are_split(workspace):
    spec = "validator: v.py\ngroups: {a: {validator_args: [n < 9, '%20']}}"
    validator = "import sys; sys.exit(sys.argv[1:] != ['n < 9', '%20'])"
    workspace.problem(spec, {"v.py": validator}, {"a/1": ("1 2", "3")})
    run = exported(workspace, "domjudge", "input_validators/validator1")
    (config,) = (workspace / "out/data/secret").glob("*/testdata.yaml")
    flags = yaml.safe_load(config.read_text())["input_validator_flags"].split()
    assert subprocess.run([run, *flags], input=b"").returncode == 42


def test_white_diff_and_what_cannot_be_exported_of_cms(workspace):
    workspace.problem("checker: white-diff\nmacro: EVAL", {"solutions/sum.py": "print(' 3')"})
    assert "EVAL" in workspace.judge("export", "sum", "-o", "out").warnings
    assert workspace.judge("verify", "out").code == 0
    workspace.problem("interactor: {program: m.py, protocol: cms}", {"m.py": ""})
    assert "standard input and output" in workspace.judge("export", "sum", "-o", "no").errors
