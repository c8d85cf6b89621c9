"""The options that several commands share. Each means the same wherever it applies."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from judge.core.diagnostics import BadInput
from judge.engine.engine import Settings
from judge.parsing import values
from judge.sandbox.command import Mode
from judge.store.cache import DEFAULT_SIZE

MOST_JOBS = 256

F = TypeVar("F", bound=Callable[..., Any])
Options = dict[str, Any]


class Value(click.ParamType[Any]):
    """A value that is written as it is in a spec."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except values.Invalid as invalid:
            self.fail(f"{invalid.cause}; {invalid.fix}", param, ctx)


TIME, SIZE = Value("time", values.seconds), Value("size", values.byte_count)
SECONDS = Value("seconds", lambda text: values.number(text.removesuffix("s")))
PORT = click.IntRange(0, 65535)
PATH = click.Path(readable=False)
"""Checks nothing, but has the shell complete it."""


def _together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


problem = click.option("-p", "--problem", metavar="PROBLEM", help="A problem's id or path.")
language = click.option("--language", metavar="ID", help="Instead of going by the file's ending.")
only = click.option(
    "--only", metavar="NAME", multiple=True, help="Only this group or test; a glob works too."
)
fresh = click.option("--fresh", is_flag=True, help="Reuse no result.")
sandbox = click.option(
    "--sandbox",
    type=click.Choice([mode.value for mode in Mode]),
    default="auto",
    help="The best there is (auto), all or nothing (strict), or limits alone (portable).",
)
strict = click.option("--strict", is_flag=True, help="Fail on warnings.")
json = click.option("--json", metavar="FILE", help="Write a JSON report; - for standard output.")

checker = _together(
    click.option(
        "--checker", metavar="NAME", help="tokens, lines, unordered-lines, exact, or a program."
    ),
    click.option(
        "--tolerance",
        type=Value("number", values.number),
        help="Accept numbers within this absolute or relative error.",
    ),
)
limits = _together(
    click.option("--time-limit", type=TIME, help="CPU time, such as 2s or 500ms."),
    click.option("--memory-limit", type=SIZE, help="Resident memory, such as 256MiB."),
    click.option("--output-limit", type=SIZE, help="Output, such as 64MiB."),
    click.option("--all", "skip_nothing", is_flag=True, help="Skip no test."),
)
judging = _together(
    click.option(
        "-j", "--jobs", type=click.IntRange(1, MOST_JOBS), metavar="N", help="Runs at a time."
    ),
    click.option(
        "--time-scale",
        type=Value("factor", values.factor),
        envvar="JUDGE_TIME_SCALE",
        show_envvar=True,
        help="Multiply time limits, for a slow machine.",
    ),
    fresh,
    sandbox,
    strict,
    json,
    click.option("--junit", metavar="FILE", help="Write a JUnit report; - for standard output."),
)


def settings(options: Options) -> Settings:
    try:
        cache_size = values.byte_count(os.environ.get("JUDGE_CACHE_SIZE") or f"{DEFAULT_SIZE}B")
    except values.Invalid as invalid:
        raise BadInput(f"JUDGE_CACHE_SIZE: {invalid.cause}", invalid.fix) from None
    return Settings(
        jobs=options.get("jobs"),
        time_limit=options.get("time_limit"),
        memory_limit=options.get("memory_limit"),
        output_limit=options.get("output_limit"),
        time_scale=options.get("time_scale") or 1.0,
        skip_nothing=options.get("skip_nothing", False),
        debug=options.get("debug", False),
        fresh=options.get("fresh", False),
        sandbox=Mode(options.get("sandbox", Mode.AUTO)),
        cache_size=cache_size,
    )
