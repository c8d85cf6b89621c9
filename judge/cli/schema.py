"""judge schema"""

from importlib.resources import files

import click


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of problem.yaml, for editors.

    \b
    Example:
      judge schema > problem.schema.json
    """
    click.echo((files("judge.formats.native") / "problem.schema.json").read_text(), nl=False)
