"""Trying candidates in parallel, with the outcome that trying them in order would have."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from judge.engine.engine import Engine
from judge.engine.events import StepsDone
from judge.sandbox.runner import Runner

Candidate = TypeVar("Candidate")
Found = TypeVar("Found")


class Deadline:
    def __init__(self, seconds: float | None) -> None:
        self._end = None if seconds is None else time.monotonic() + seconds

    @property
    def has_passed(self) -> bool:
        return self._end is not None and time.monotonic() >= self._end


def first_found(
    engine: Engine,
    candidates: Iterable[Candidate],
    attempt: Callable[[Runner, Candidate], Found | None],
    deadline: Deadline,
) -> Found | None:
    """What the earliest candidate that gives anything gives."""
    found: dict[int, Found] = {}

    def jobs() -> Iterator[tuple[int, Candidate]]:
        for job in enumerate(candidates):
            if found or (job[0] and deadline.has_passed):
                return
            yield job

    def done(job: tuple[int, Candidate], result: Found | None) -> None:
        engine.emit(StepsDone())
        if result is not None:
            found[job[0]] = result

    engine.pool.each(jobs(), lambda runner, job: attempt(runner, job[1]), done)
    return found[min(found)] if found else None
