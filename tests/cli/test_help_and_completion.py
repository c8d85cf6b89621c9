"""The commands' help, and completion in the shell."""

import subprocess

import click
import pytest

from judge.cli.commands import COMMANDS, judge


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(name):
    help_text = judge.get_command(click.Context(judge), name).help
    assert f"judge {name}" in help_text.partition("Example")[2]


@pytest.mark.parametrize("name", ["test", "stress", "submit"])
def test_help_is_short_and_yet_names_every_option(workspace, name):
    short, whole = (workspace.run(name, flag).stdout for flag in ("--help", "--help-all"))
    assert len(short.splitlines()) <= 50
    options = judge.get_command(click.Context(judge), name).params
    assert all(one.opts[-1] in short for one in options if isinstance(one, click.Option))
    assert "Resident memory" in whole


@pytest.mark.parametrize(
    ("words", "completed"),
    [("ver", "verify"), ("submit a.py -p s", "sum"), ("test --wa", "--watch")],
)
def test_bash_completes(workspace, words, completed):
    script = f"""
        eval "$(judge completion bash)"
        COMP_WORDS=(judge {words}) COMP_CWORD={len(words.split())}
        _judge_completion judge
        echo "${{COMPREPLY[@]}}"
    """
    output = subprocess.check_output(
        ["bash", "-c", script], cwd=workspace.problem().root, text=True
    )
    assert output.split() == [completed]
