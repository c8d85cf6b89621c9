"""What helps people type: help, completion, and the schema of problem.yaml."""

import json
import subprocess

import click
import jsonschema
import pytest
import yaml

from judge.cli.main import COMMANDS, judge
from judge.formats.native import groups, spec
from judge.formats.starters import TEMPLATES
from tests.support import JUDGE, ROOT


@pytest.fixture(scope="module")
def schema():
    schema = json.loads(subprocess.check_output([*JUDGE, "schema"]))
    jsonschema.Draft7Validator.check_schema(schema)
    return schema


def test_the_schema_has_the_keys_that_the_judge_reads(schema):
    assert set(schema["properties"]) == set(spec.KEYS)
    assert set(schema["definitions"]["group"]["properties"]) == set(groups.KEYS)


def test_the_schema_takes_every_shipped_spec(schema):
    paths = [*ROOT.glob("problems/*/problem.yaml"), *TEMPLATES.rglob("problem.yaml")]
    assert len(paths) > 10
    for path in paths:
        jsonschema.validate(yaml.safe_load(path.read_text()), schema)


@pytest.mark.parametrize(
    "line", ["time_limit: 2000", "memory: 1", "groups: {a: {score: max}}", "solutions: {a.py: JE}"]
)
def test_the_schema_refuses_mistakes(schema, line):
    assert not jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(f"judge: 1\n{line}"))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(name):
    help_text = judge.get_command(click.Context(judge), name).help
    assert f"judge {name}" in help_text.partition("Example")[2]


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
