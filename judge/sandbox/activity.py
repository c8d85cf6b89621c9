"""Telling a program that is idle from one that is waiting for a core."""

import sys
from collections.abc import Iterable
from contextlib import suppress

import psutil

_READY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


def wants_core(processes: Iterable[psutil.Process]) -> bool:
    """Whether a thread of any of the processes is running, or waiting for a core or a disk.

    Only Linux shows that, so elsewhere the answer is always no.
    """
    for process in processes if sys.platform == "linux" else ():
        with suppress(psutil.Error):
            if process.status() in _READY:
                return True
            for thread in process.threads():
                with suppress(psutil.Error):
                    if thread.id != process.pid and psutil.Process(thread.id).status() in _READY:
                        return True
    return False


class Programs:
    """The programs that some supervisors are running, for asking again and again if all idle."""

    def __init__(self) -> None:
        self._known: list[psutil.Process] = []

    def are_idle(self, supervisors: Iterable[int]) -> bool:
        """Whether each supervisor has started its program, and no process of those wants a core."""
        if wants_core(self._known):  # which spares the search of all the machine's processes
            return False
        families = [psutil.Process(pid).children(recursive=True) for pid in supervisors]
        self._known = [process for family in families for process in family]
        return all(map(_is_alive, families)) and not wants_core(self._known)


def _is_alive(family: list[psutil.Process]) -> bool:
    """False for a program that has yet to start, or whose end has yet to be reported."""
    with suppress(psutil.Error):
        return any(p.status() != psutil.STATUS_ZOMBIE or p.num_threads() > 1 for p in family)
    return False
