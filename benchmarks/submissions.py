"""Thousands of small Python solutions, on this machine and through two Dask workers."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from benchmarks.timing import Contender, Figure, Figures
from benchmarks.workload import JUDGE

QUICK = "print(sum(map(int, input().split())))\n"
BUSY = f"import time\nwhile time.process_time() < 0.05:\n    pass\n{QUICK}"
TESTS = 3
WORKERS = 2
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
"""Solutions run under this Python, since the machine's may start with any number of packages."""


def many_submissions(folder: Path, rounds: int) -> Figures:
    """Once each, after a small round: a run is long enough to be its own average."""
    with _cluster(folder / "cluster") as address:
        for kind, source in (("quick tests", QUICK), ("tests of 50 ms", BUSY)):
            times = dict.fromkeys(("local", "cluster"), 0.0)
            for count in (20, 1000):
                local = _submitting(folder / f"{len(source)}-{count}", source, count, TESTS)
                times["local"] = local.run()[0]
                times["cluster"] = replace(local, argv=[*local.argv, "--cluster", address]).run()[0]
            title = f"1,000 solutions, {TESTS} {kind}"
            for place, seconds in times.items():
                yield Figure(f"{title}, {place}", 60_000 / seconds, "a minute")
            cost = (times["cluster"] / times["local"] - 1) * 100
            yield Figure(
                f"{title}, the cluster's cost", cost, "% more", None, 15 if source is BUSY else None
            )


def memory_of_many(folder: Path, rounds: int) -> Figures:
    few, many = (_submitting(folder / str(n), QUICK, n, 1).usage()[1] for n in (1000, 10_000))
    print(f"number of solutions: peak {few:.1f} MiB and {many:.1f} MiB")
    yield Figure(
        "10,000 solutions against 1,000, memory for each", (many - few) * 1024 / 9000, "KiB"
    )


def _submitting(folder: Path, source: str, count: int, tests: int) -> Contender:
    """No two sources are the same, so each is built."""
    files = {"problems/sum/problem.yaml": "judge: 1\n"}
    files |= {f"class/{number}.py": f"{source}# {count} {number}\n" for number in range(count)}
    for test in range(tests):
        files |= {
            f"testdata/sum/all/{test}.in": f"{test} 1\n",
            f"testdata/sum/all/{test}.ans": f"{test + 1}\n",
        }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    argv = [JUDGE, "submit", "class", "-p", "sum", "--sandbox", "strict", "-j", str(WORKERS)]
    argv += ["--csv", "marks.csv", "--json", "marks.json"]
    env = {"JUDGE_CACHE_DIR": str(folder.parent / "cache"), "PATH": PATH}
    return Contender(argv, folder, f"{count:,} of {count:,} solutions accepted", env=env)


@contextmanager
def _cluster(folder: Path) -> Iterator[str]:
    folder.mkdir(parents=True)
    with ExitStack() as stack:

        def start(*args: str, cache: str = "") -> None:
            command = [sys.executable, "-m", "dask", *args, "--scheduler-file", "scheduler.json"]
            command += [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            env = {**os.environ, "JUDGE_CACHE_DIR": str(folder / cache), "PATH": PATH}
            process = subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)

        start("scheduler", "--port", "0")
        for number in range(WORKERS):
            start("worker", "--no-nanny", "--nthreads", "1", cache=f"cache-{number}")
        from distributed import Client

        with Client(scheduler_file=str(folder / "scheduler.json")) as client:
            client.wait_for_workers(WORKERS, timeout=60)
            address = client.scheduler.address
        yield address
