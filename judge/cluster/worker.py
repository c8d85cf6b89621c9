"""The functions that Dask calls on a worker, and what they share there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, Semaphore, Timer

import msgspec
from distributed import get_worker

from judge.cluster.messages import Answer, Failed, JobRequest, Unfit
from judge.cluster.worker_engine import Worker
from judge.core.diagnostics import Refusal
from judge.engine.preparing.keys import own_code
from judge.sandbox.command import Mode
from judge.sandbox.pool import usable_cores
from judge.store.drafts import unique_name

IDLE_SECONDS = 20.0
"""After this long with no job, a worker lets go of its cache, which can then be cleaned."""


class _Workers:
    """This process's `Worker` for each sandbox mode, opened on first use and closed when idle."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._open: dict[Mode, Worker] = {}
        self._users = self._uses = 0
        self._is_watched = False

    @contextmanager
    def use(self, mode: Mode, *, may_trim: bool = False) -> Iterator[Worker]:
        """Lends the worker. One that `needs_reopening` first finishes the jobs that it has."""

        def must_reopen() -> bool:
            return any(worker.needs_reopening(may_trim=may_trim) for worker in self._open.values())

        with self._changed:
            self._changed.wait_for(lambda: not (self._users and must_reopen()))
            if must_reopen():
                self._close_all()
            if mode not in self._open:
                self._open[mode] = Worker(mode)
            worker = self._open[mode]
            self._users += 1
            self._uses += 1
            if not self._is_watched:
                self._watch()
        try:
            yield worker
        finally:
            with self._changed:
                self._users -= 1
                self._changed.notify_all()

    def _watch(self) -> None:
        timer = Timer(IDLE_SECONDS, self._close_if_idle, [self._uses])
        timer.daemon = self._is_watched = True
        timer.start()

    def _close_if_idle(self, uses_before: int) -> None:
        with self._changed:
            if self._users or self._uses != uses_before:
                self._watch()
            else:
                self._is_watched = False
                self._close_all()

    def _close_all(self) -> None:
        while self._open:
            self._open.popitem()[1].close()


_WORKERS = _Workers()
_CORES = Semaphore(usable_cores())


def describe() -> tuple[str, int]:
    """The hash of this worker's judge, and the number of its cores."""
    return own_code(), usable_cores()


def perform(encoded: bytes) -> tuple[str, bytes]:
    """Does an encoded `JobRequest`, and gives this worker's address and the encoded `Answer`."""
    return get_worker().address, msgspec.msgpack.encode(_answer(encoded))


def receive(mode: str, files: list[bytes]) -> None:
    with _WORKERS.use(Mode(mode)) as worker:
        for content in files:
            worker.store([content])


def receive_part(mode: str, draft: str | None, part: bytes) -> str:
    """Stores part of a large file, and gives the name of the draft that the next part goes to."""
    with _WORKERS.use(Mode(mode)) as worker:
        draft = os.path.basename(draft or unique_name())
        worker.store_part(draft, part)
        return draft


def _answer(encoded: bytes) -> Answer:
    if msgspec.msgpack.decode(encoded)["code"] != own_code():
        return Unfit("it has another version of the judge")
    request = msgspec.msgpack.decode(encoded, type=JobRequest)
    # Only a new solution may set off a trim, which could otherwise take a job's files for ever.
    is_new = request.enclosed is not None
    try:
        with _CORES, _WORKERS.use(request.sandbox, may_trim=is_new) as worker:
            try:
                return worker.perform(request)
            except (Refusal, OSError) as failure:
                return Failed(str(failure))
    except Refusal as refusal:  # it has no such sandbox, or no cache
        return Unfit(str(refusal))
