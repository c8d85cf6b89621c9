"""Letting many runs go at once, or one go alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition, Lock


class MachineLock:
    """A lock that lets runs share the machine, or lets one run have it to itself.

    `with lock:` shares the machine. `with lock.alone():` waits for the other runs to end, and keeps
    new ones out.
    """

    def __init__(self) -> None:
        self._entrance = Lock()
        self._count = Lock()
        self._emptied = Condition(self._count)
        self._inside = 0

    def __enter__(self) -> None:
        with self._entrance, self._count:
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._count:
            self._inside -= 1
            if not self._inside:
                self._emptied.notify()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._entrance:
            with self._count:
                self._emptied.wait_for(lambda: not self._inside)
            yield
