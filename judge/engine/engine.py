"""What all judging shares: the settings, the cache, the sandbox and a listener."""

import os
import resource
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from msgspec import Struct

from judge import __version__
from judge.core.diagnostics import BadInput, Refusal, note, warning
from judge.core.limits import DEBUG_FACTOR, Limits
from judge.core.problem import Problem
from judge.core.wording import size
from judge.engine.events import Listener, StageStarted, StepsDone
from judge.parsing import values
from judge.parsing.tree import Node
from judge.parsing.yaml_files import YamlReader
from judge.sandbox.command import Mode
from judge.sandbox.pool import Pool, usable_cores
from judge.sandbox.runner import Runner
from judge.store.blobs import Blobs
from judge.store.cache import DEFAULT_SIZE, Cache, default_location, fingerprint
from judge.store.tables import Tables

if TYPE_CHECKING:
    from judge.engine.cluster.connection import Connection

T = TypeVar("T")
Job = TypeVar("Job")


class Settings(Struct, frozen=True):
    jobs: int | None = None
    time_limit: float | None = None
    memory_limit: int | None = None
    output_limit: int | None = None
    time_scale: float = 1.0
    skip_nothing: bool = False
    debug: bool = False
    draws: bool = False
    cluster: str | None = None
    fresh: bool = False
    sandbox: Mode = Mode.AUTO
    cache: Path | None = None

    def limits(self, problem: Problem, language: str | None = None) -> Limits:
        multiplier = problem.time_multipliers.get(language or "", 1.0)
        slack = DEBUG_FACTOR if self.debug else 1
        return Limits(
            (self.time_limit or problem.limits.time * slack) * multiplier * self.time_scale,
            self.memory_limit or problem.limits.memory * slack,
            self.output_limit or problem.limits.output,
            problem.limits.output_is_shared,
        )

    def jury_limits(self, problem: Problem) -> Limits:
        limits = problem.jury_limits
        return Limits(limits.time * max(self.time_scale, 1.0), limits.memory, limits.output)


def _cache_size() -> int:
    try:
        return values.byte_count(os.environ.get("JUDGE_CACHE_SIZE") or f"{DEFAULT_SIZE}B")
    except values.Invalid as invalid:
        raise BadInput(f"JUDGE_CACHE_SIZE: {invalid.cause}", invalid.fix) from None


class Engine:
    def __init__(self, settings: Settings, emit: Listener) -> None:
        self.settings = settings
        self.emit = emit
        self.stack_limit = resource.getrlimit(resource.RLIMIT_STACK)[1]
        self._warned_of_stack = False
        with ExitStack() as stack:
            self.cache = Cache(settings.cache or default_location(), _cache_size())
            stack.callback(self.cache.close)
            self.blobs = Blobs(self.cache)
            self.tables = Tables(self.cache)
            stack.callback(self.tables.save)
            self.yaml = YamlReader(
                lambda text: self.tables.open(fingerprint("yaml", __version__, text), Node)
            )
            self.pool = Pool(self.cache, settings.sandbox, settings.jobs or usable_cores())
            stack.callback(self.pool.close)
            if gaps := self.pool.protections.gaps():
                say = note if settings.sandbox is Mode.PORTABLE else warning
                emit(say(f"the sandbox does not restrict {gaps}"))
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    @cached_property
    def cluster(self) -> "Connection":
        from judge.engine.cluster.connection import Connection

        assert self.settings.cluster is not None
        connection = Connection(self.settings.cluster)
        self._resources.callback(connection.close)
        return connection

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns a refusal into events, so that one bad problem does not stop the others."""
        try:
            yield
        except Refusal as refusal:
            for diagnostic in refusal.diagnostics:
                self.emit(diagnostic)

    def remembered(self, key: str, kind: type[T]) -> dict[str, T]:
        """Results of earlier runs. Under `fresh` they are dropped, to be made again."""
        return self.tables.open(key, kind, empty=self.settings.fresh)

    def stage(self, label: str, jobs: Sequence[Job], work: Callable[[Runner, Job], T]) -> list[T]:
        """Does the jobs in parallel, showing progress, and gives their results in order."""
        results: dict[int, T] = {}

        def done(job: tuple[int, Job], result: T) -> None:
            results[job[0]] = result
            self.emit(StepsDone())

        if jobs:
            self.emit(StageStarted(label, len(jobs)))
            self.pool.each(enumerate(jobs), lambda runner, job: work(runner, job[1]), done)
        return [results[index] for index in range(len(jobs))]

    def check_stack(self, limits: Limits) -> None:
        if 0 <= self.stack_limit < limits.memory and not self._warned_of_stack:
            self._warned_of_stack = True
            cause = f"the stack is clamped to {size(self.stack_limit)}, below the memory limit"
            self.emit(
                warning(cause, "deep recursion may crash; raise the hard limit, `ulimit -Hs`")
            )
