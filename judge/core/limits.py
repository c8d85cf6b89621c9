"""Limits on a program's time, memory and output."""

from msgspec import Struct

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30

KILL_FACTOR = 1.5
"""A solution may run this far past its time limit, which shows how narrowly it missed."""

BORDERLINE_FACTOR = 0.9

DEBUG_FACTOR = 8
"""A build with checks gets this many times the time and the memory."""


class Limits(Struct, frozen=True):
    time: float = 2.0
    """CPU seconds, over all threads."""
    memory: int = 256 * MIB
    """Resident bytes."""
    output: int = 64 * MIB
    """Bytes, for each of standard output, standard error and the scratch folder."""
    output_is_shared: bool = False
    """Whether standard output and standard error must fit in it together."""

    @property
    def wall_time(self) -> float:
        return 2 * self.time + 1


JURY_LIMITS = Limits(time=30.0, memory=2 * GIB, output=GIB)
