"""Limits on a program's time, memory and output."""

from msgspec import Struct

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30

KILL_FACTOR = 1.5
"""The multiple of the time limit at which a solution is killed.

Letting it run past the limit shows how narrowly it missed.
"""

BORDERLINE_FACTOR = 0.9
"""The share of the time limit from which a run that finishes counts as borderline."""

DEBUG_FACTOR = 8
"""How many times the usual time and memory a build with run-time checks gets."""


class Limits(Struct, frozen=True):
    """The time, memory and output that one run of a program may use."""

    time: float = 2.0
    """The limit on CPU time, in seconds, summed over all threads."""
    memory: int = 256 * MIB
    """The limit on resident memory, in bytes."""
    output: int = 64 * MIB
    """The limit, in bytes, on each of standard output, standard error and the scratch folder."""
    output_is_shared: bool = False
    """Whether standard output and standard error must fit in the output limit together."""

    @property
    def wall_time(self) -> float:
        return 2 * self.time + 1


JURY_LIMITS = Limits(time=30.0, memory=2 * GIB, output=GIB)
