"""The functions that run on a worker, and what they share there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Lock, Timer

import msgspec
from distributed import get_worker

from judge.core.diagnostics import Refusal
from judge.engine.cluster.messages import Answer, Failed, Order, Unfit
from judge.engine.cluster.station import Station
from judge.engine.reuse import own_code
from judge.sandbox.command import Mode
from judge.sandbox.pool import usable_cores
from judge.store.atomic import unique_name

IDLE_SECONDS = 20.0
"""After these, the worker lets go of its cache, so that it can be trimmed or cleaned."""


class _Stations:
    """One for each sandbox mode in use. Together they have as many seats as there are cores."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._open: dict[Mode, Station] = {}
        self._visitors = self._visits = 0
        self._is_watched = False
        self._seats: SimpleQueue[int] = SimpleQueue()
        for seat in range(usable_cores()):
            self._seats.put(seat)

    @contextmanager
    def visit(self, mode: Mode) -> Iterator[Station]:
        with self._lock:
            if mode in self._open and not self._open[mode].is_sound and not self._visitors:
                self._open.pop(mode).close()
            if mode not in self._open:
                self._open[mode] = Station(mode)
            self._visitors += 1
            self._visits += 1
            if not self._is_watched:
                self._watch()
        try:
            yield self._open[mode]
        finally:
            with self._lock:
                self._visitors -= 1

    @contextmanager
    def seat(self) -> Iterator[int]:
        seat = self._seats.get()
        try:
            yield seat
        finally:
            self._seats.put(seat)

    def _watch(self) -> None:
        timer = Timer(IDLE_SECONDS, self._close_if_idle, [self._visits])
        timer.daemon = self._is_watched = True
        timer.start()

    def _close_if_idle(self, visits_before: int) -> None:
        with self._lock:
            if self._visitors or self._visits != visits_before:
                self._watch()
                return
            self._is_watched = False
            while self._open:
                self._open.popitem()[1].close()


_STATIONS = _Stations()


def greet() -> tuple[str, int]:
    return own_code(), usable_cores()


def perform(encoded: bytes) -> tuple[str, bytes]:
    """The worker's address, and its answer."""
    return get_worker().address, msgspec.msgpack.encode(_answer(encoded))


def _answer(encoded: bytes) -> Answer:
    if msgspec.msgpack.decode(encoded)["code"] != own_code():
        return Unfit("it has another version of the judge")
    order = msgspec.msgpack.decode(encoded, type=Order)
    try:
        with _STATIONS.visit(order.sandbox) as station, _STATIONS.seat() as seat:
            try:
                return station.perform(order, seat)
            except (Refusal, OSError) as failure:
                return Failed(str(failure))
    except Refusal as refusal:  # it has no such sandbox, or no cache
        return Unfit(str(refusal))


def receive(mode: str, files: list[bytes]) -> None:
    with _STATIONS.visit(Mode(mode)) as station:
        for content in files:
            station.store([content])


def receive_part(mode: str, draft: str | None, part: bytes) -> str:
    """For a large file. The first part has no draft, and an empty one ends it."""
    with _STATIONS.visit(Mode(mode)) as station:
        draft = os.path.basename(draft or unique_name())
        station.store_part(draft, part)
        return draft
