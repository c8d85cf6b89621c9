"""A sandbox with several runners, and the loop that keeps them busy."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice
from threading import Condition, Event, Lock, Thread
from typing import TypeVar

from msgspec.structs import replace

from judge.core.diagnostics import JudgeError
from judge.sandbox import supervisors
from judge.sandbox.command import Mode, Protections
from judge.sandbox.gate import Gate
from judge.sandbox.runner import Runner
from judge.store.cache import Cache

Job = TypeVar("Job")
Result = TypeVar("Result")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def wait_for(event: Event) -> None:
    """For the main thread. A signal that lands on another thread would not end a plain wait."""
    while not event.wait(0.1):
        pass


class Pool:
    def __init__(self, cache: Cache, mode: Mode, size: int) -> None:
        self.size = size
        self._cache = cache
        self._gate = Gate()
        self._runners: dict[int, Runner] = {}
        try:
            if mode is Mode.PORTABLE:
                raise JudgeError("--sandbox portable was asked for")
            self._supervisor = supervisors.launcher(cache)
            self.protections = self.runner().protections
        except JudgeError as reason:
            self._supervisor = supervisors.portable()
            self.protections = replace(Protections(), no_launcher=str(reason))
        if mode is Mode.STRICT and self.protections.level != "full":
            self.close()
            raise JudgeError(
                f"--sandbox strict refuses to run without restricting {self.protections.gaps()}",
                "use --sandbox auto if you trust the programs",
            )

    def close(self) -> None:
        while self._runners:
            self._runners.popitem()[1].close()

    def runner(self, index: int = 0) -> Runner:
        """The first runner may be used directly whenever `each` is not at work."""
        if index not in self._runners:
            self._runners[index] = Runner(self._supervisor, self._cache.temporary(), self._gate)
        return self._runners[index]

    def retire(self, index: int) -> None:
        """A new runner takes its place when one is needed."""
        if runner := self._runners.pop(index, None):
            runner.close()

    def spare(self) -> Runner:
        """A runner that `each` does not use, for work that its callbacks do."""
        return self.runner(self.size)

    def each(
        self,
        jobs: Iterable[Job],
        work: Callable[[Runner, Job], Result],
        done: Callable[[Job, Result], None],
    ) -> None:
        """Does the jobs in parallel. A job is drawn only when a runner is free, and drawing and
        `done` take turns under one lock, so results can decide which jobs come next. There may
        be jobs again after there were none, for as long as any is running."""
        queue = iter(jobs)
        first = deque(islice(queue, self.size))
        lock = Lock()
        changed = Condition(lock)
        errors: list[BaseException] = []
        running = 0

        def draw() -> Job | None:
            while not errors:
                job = first.popleft() if first else next(queue, None)
                if job is not None or not running:
                    return job
                changed.wait()
            return None

        def serve(runner: Runner, ended: Event) -> None:
            nonlocal running
            try:
                while True:
                    with lock:
                        if (job := draw()) is None:
                            return
                        running += 1
                    result = work(runner, job)
                    with lock:
                        running -= 1
                        if not errors:
                            done(job, result)
                        changed.notify_all()
            except BaseException as problem:
                self._abort(errors, problem)
            finally:
                with lock:
                    changed.notify_all()
                ended.set()

        crew = [(self.runner(index), Event()) for index in range(len(first))]
        if len(crew) == 1:
            serve(*crew[0])
        else:
            self._in_threads(serve, crew, errors)
        if errors:
            self.close()  # the runners were interrupted; new ones start when they are needed
            raise errors[0]

    def _in_threads(
        self,
        serve: Callable[[Runner, Event], None],
        crew: list[tuple[Runner, Event]],
        errors: list[BaseException],
    ) -> None:
        started = []
        try:
            for runner, ended in crew:
                Thread(target=serve, args=(runner, ended), daemon=True).start()
                started.append(ended)
            for ended in started:
                wait_for(ended)
        except BaseException as interruption:
            self._abort(errors, interruption)
            for ended in started:
                ended.wait()

    def _abort(self, errors: list[BaseException], cause: BaseException) -> None:
        errors.append(cause)
        for runner in list(self._runners.values()):
            runner.interrupt()
