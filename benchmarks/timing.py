"""Timing whole commands, in turns, so that a slow spell of the machine hits them all alike."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

GNU_TIME = "/usr/bin/time"


@dataclass(frozen=True)
class Contender:
    argv: list[str]
    cwd: Path
    success: str = ""
    """What its output must hold, as proof that it did the work."""
    exit_code: int = 0
    stdin: Path = Path(os.devnull)
    env: Mapping[str, str] = field(default_factory=dict)
    before: Callable[[], object] = lambda: None

    def run(self, *prefix: str) -> tuple[float, str]:
        """The wall time and the output."""
        self.before()
        env = {**os.environ, **self.env}
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # a warm cache includes Python's
        with self.stdin.open("rb") as stdin, tempfile.TemporaryFile() as log:
            started = time.perf_counter()
            code = subprocess.call(
                [*prefix, *self.argv], cwd=self.cwd, env=env, stdin=stdin, stdout=log, stderr=log
            )
            seconds = time.perf_counter() - started
            log.seek(0)
            output = log.read().decode(errors="replace")
        if code != self.exit_code or self.success not in output:
            raise SystemExit(f"{' '.join(self.argv)} exited {code}:\n{output[-3000:]}")
        return seconds, output

    def usage(self) -> tuple[float, float]:
        """CPU seconds and peak MiB of the largest process, by GNU time."""
        user, system, kib = self.run(GNU_TIME, "-f", "\n%U %S %M")[1].split()[-3:]
        return float(user) + float(system), int(kib) / 1024


def medians(contenders: dict[str, Contender], rounds: int) -> dict[str, float]:
    """After one round that only warms the caches."""
    times = [{name: c.run()[0] for name, c in contenders.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(round[name] for round in times[1:]) for name in contenders}


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None


Figures = Iterator[Figure]


def race(title: str, contenders: dict[str, Contender], rounds: int) -> dict[str, float]:
    times = medians(contenders, rounds)
    print(f"{title}: " + ", ".join(f"{name} {seconds:.3f} s" for name, seconds in times.items()))
    return times
