"""Runs the scenarios, and prints each figure beside its target."""

import os
import platform
import tempfile
from pathlib import Path

import click

from benchmarks.scenarios import SCENARIOS
from benchmarks.timing import Figure


def _row(figure: Figure) -> str:
    if figure.at_least is not None:
        target, met = f"at least {figure.at_least:g}", figure.value >= figure.at_least
    elif figure.at_most is None:
        return f"{figure.what:<64}{figure.value:7.2f} {figure.unit}"
    else:
        target, met = f"at most {figure.at_most:g}", figure.value <= figure.at_most
    value = f"{figure.value:7.2f} {figure.unit}"
    return f"{figure.what:<64}{value:<19}{target:<13}{'met' if met else 'MISSED'}"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SCENARIOS)))
@click.option("--rounds", default=3, type=click.IntRange(1), help="Timed runs of each command.")
def main(names: tuple[str, ...], rounds: int) -> None:
    """Needs Linux, g++, GNU time and an otherwise idle machine."""
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    figures: list[Figure] = []
    with tempfile.TemporaryDirectory(prefix="judge-bench-") as folder:
        for name in names or SCENARIOS:
            figures += SCENARIOS[name](Path(folder, name), rounds)
    print("", *map(_row, figures), sep="\n")


main()
