"""The options that several commands share."""

import json

import pytest

from tests.support import SUM
from tests.web.serving import serving

FORKS = f"import os\nif os.fork():\n    os.wait()\nelse:\n    {SUM}"


@pytest.mark.needs("containment")
@pytest.mark.parametrize(
    "command",
    [
        "test a.py -p sum",
        "submit a.py -p sum --resume",
        "stress a.py -p sum --brute b.py --gen g.py --runs 1 --shrink-seconds 0",
        "verify",
        "lock",
    ],
)
def test_allowing_processes(workspace, command):
    """The last run shows that no result is reused from a run with the option."""
    workspace.problem("reference: sum.py", {"solutions/sum.py": FORKS})
    workspace.write({"a.py": FORKS, "b.py": SUM, "g.py": "print(1, 2)"})
    allowed = workspace.judge(*command.split(), "--allow-processes")
    assert allowed.code == 0, allowed.text
    assert workspace.judge(*command.split()).code != 0


@pytest.mark.needs("containment")
def test_the_jury_is_not_allowed_processes_with_the_solutions(workspace):
    workspace.problem("checker: c.py", {"c.py": "import os\nos.fork()"}).write({"a.py": SUM})
    assert workspace.judge("submit", "a.py", "-p", "sum", "--allow-processes").verdict == "JE"


def test_the_repeat_command_allows_processes_too(workspace):
    outcome = workspace.attempt("a.py", FORKS, "--allow-processes", answer="4")
    assert "--only 1 --allow-processes" in outcome.text.replace(" --sandbox portable", "")


@pytest.mark.slow
def test_the_server_allows_processes(workspace):
    with serving(workspace.problem(), "--allow-processes") as server:
        assert server.judged(FORKS)["verdict"] == "AC"
        assert json.loads(server.post(FORKS, "/api/runs", input="1 2").body)["output"] == "3\n"


@pytest.mark.parametrize("command", ["test", "submit", "stress"])
def test_two_problems_are_refused(workspace, command):
    outcome = workspace.problem().write({"a.py": SUM}).judge(command, "a.py", "-psum", "-p", "q")
    assert outcome.code == 2
    assert "-p takes one problem, but was given sum and q" in outcome.errors


def test_a_repeated_option_overrides_the_earlier_one(workspace):
    workspace.problem().write({"a.py": SUM, "t/2.in": "2 2", "t/2.ans": "4"})
    repeated = ("-p", "sum", "-p", "sum", "--tests", "gone", "--tests", "t", "-j", 2, "-j", 1)
    outcome = workspace.judge("test", "a.py", *repeated, "--strict")
    assert (outcome.code, outcome.verdicts) == (0, {"2": "AC"})
    assert "--tests was given more than once, and only the last counts: t" in outcome.text


def test_allowing_processes_builds_nothing_again(workspace, tmp_path):
    env, counts = {"JUDGE_CACHE_DIR": str(tmp_path / "cache")}, []
    for options in ([], ["--allow-processes"]):
        assert workspace.attempt("a.py", SUM, *options, env=env).verdict == "AC"
        counts.append(len(list((tmp_path / "cache").rglob("a.py"))))
    assert counts == [1, 1]


def test_two_problems_are_refused_by_history(workspace):
    assert workspace.problem().judge("history", "-p", "sum", "-p", "q").code == 2
