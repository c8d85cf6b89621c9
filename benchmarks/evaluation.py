"""Problems as data: one call of the API, and `judge evaluate` on many rows."""

import json
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from benchmarks.submissions import PATH, QUICK
from benchmarks.timing import Contender, Figure, Figures
from benchmarks.workload import JUDGE
from judge.core.wording import counted

CALLS = """import statistics, time, judge
problem = judge.make_problem([("1 2\\n", "3\\n")], time_limit=1)
times = []
with judge.Judge() as shared:
    for number in range(300):
        began = time.perf_counter()
        assert shared.judge(problem, judge.Source(f"print(3) # {number}", "a.py")).accepted
        times.append(time.perf_counter() - began)
print(statistics.median(times[20:]) * 1000)
"""


def api_call(folder: Path, rounds: int) -> Figures:
    """Each call has a new source, so nothing is reused."""
    folder.mkdir(parents=True, exist_ok=True)
    output = Contender([sys.executable, "-c", CALLS], folder, env={"PATH": PATH}).run()[1]
    yield Figure("Judge.judge on a tiny Python problem", float(output.split()[-1]), "ms", None, 10)


def evaluation(folder: Path, rounds: int) -> Figures:
    """Once each: a run is long enough to be its own average."""
    for problems in (1, 1000):
        seconds = _evaluating(folder / str(problems), problems, 1000, tests=10).run()[0]
        title = f"evaluate, 1,000 solutions to {counted(problems, 'problem')} of 10 tests"
        yield Figure(title, 60_000 / seconds, "a minute")


def memory_of_evaluation(folder: Path, rounds: int) -> Figures:
    few, many = (_evaluating(folder / str(n), 100, n, tests=1).usage()[1] for n in (1000, 10_000))
    print(f"number of rows: peak {few:.1f} MiB and {many:.1f} MiB")
    yield Figure("10,000 rows against 1,000, memory for each", (many - few) * 1024 / 9000, "KiB")


def _evaluating(folder: Path, problems: int, solutions: int, tests: int) -> Contender:
    def problem(id: int) -> object:
        cases = [{"input": f"{id} {n}\n", "output": f"{id + n}\n"} for n in range(tests)]
        return {"id": id, "tests": cases}

    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / "problems.jsonl", map(problem, range(problems)))
    rows = ({"problem": n % problems, "source": f"{QUICK}# {n}"} for n in range(solutions))
    _write(folder / "solutions.jsonl", rows)
    return Contender(
        [JUDGE, "evaluate", "problems.jsonl", "solutions.jsonl", "-o", "results.jsonl"],
        folder,
        f"{solutions:,} of {solutions:,} solutions accepted",
        env={"PATH": PATH},
        before=partial((folder / "results.jsonl").unlink, missing_ok=True),
    )


def _write(path: Path, rows: Iterable[object]) -> None:
    with path.open("w") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)
