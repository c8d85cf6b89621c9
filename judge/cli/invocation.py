"""One run of a judging command, from its options to its reports and exit code."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import NoReturn

import click

from judge.cli.destinations import FORMATS, Destinations, uses_stdout
from judge.cli.options import Options, settings
from judge.cli.repeat import repeat_command
from judge.core.diagnostics import Diagnostic, Refusal, Status, error
from judge.engine.engine import Engine
from judge.engine.events import Event, SandboxUsed
from judge.reports.report import Report
from judge.reports.screen import Screen
from judge.reports.table import Breakdown
from judge.reports.terminal import Terminal


class Invocation:
    def __init__(self, options: Options, breakdown: Breakdown = "none") -> None:
        self.options = options
        self._resources = ExitStack()
        self.report = Report(strict=options.get("strict", False))
        self.terminal = Terminal(
            Screen(sys.stderr if uses_stdout(options) else sys.stdout),
            Screen(sys.stderr),
            breakdown,
            lambda submission, result: repeat_command(submission, result, options),
        )

    def run(self, work: Callable[["Invocation"], None]) -> NoReturn:
        sys.exit(self.perform(work))

    def perform(self, work: Callable[["Invocation"], None]) -> Status:
        gc.freeze()
        gc.enable()
        destinations = Destinations()
        try:
            with self.reporting(), self._resources:
                destinations.choose(self.options)
                work(self)
            with self.reporting():
                destinations.write(self.report)
        finally:
            self.terminal.close()
        self.terminal.summarise(self.report)
        return self.report.status

    def emit(self, event: Event) -> None:
        self.report.listen(event)
        self.terminal.listen(event)

    def emit_all(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.emit(diagnostic)

    @cached_property
    def engine(self) -> Engine:
        engine = self._resources.enter_context(Engine(settings(self.options), self.emit))
        self.emit(SandboxUsed(engine.pool.protections.level))
        if engine.settings.cluster:
            engine.cluster.survey()  # before the tests are made, which may take long
        return engine

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Reports a refusal or a failure of the machine, and goes on."""
        try:
            yield
        except Refusal as refusal:
            said = set(self.report.diagnostics)  # a bad judge.yaml is met once for each problem
            self.emit_all(found for found in refusal.diagnostics if found not in said)
        except OSError as problem:
            file = problem.filename if isinstance(problem.filename, str | os.PathLike) else None
            self.emit(error(problem.strerror or str(problem), file=file, status=Status.JUDGE_ERROR))


class JudgingCommand(click.Command):
    """A command whose reports are written even when its usage is wrong."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError as problem:
            self._refuse(args, error(problem.format_message(), f"see `judge {self.name} --help`"))

    def _refuse(self, args: list[str], mistake: Diagnostic) -> NoReturn:
        lenient = click.Context(self, resilient_parsing=True, ignore_unknown_options=True)
        super().parse_args(lenient, args)
        reports = {name: lenient.params.get(name) for name in FORMATS}
        Invocation(reports).run(lambda invocation: invocation.emit(mistake))
