"""What the judge adds to work that a shell could do unconfined and unchecked."""

import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.submissions import PATH
from benchmarks.timing import Contender, Figure, Figures, race
from benchmarks.workload import JUDGE, SUM, Workload

SOLUTIONS, TESTS, ROUND_TRIPS = 50, 40, 200_000

PYTHON_SUM = """from collections import Counter
from typing import List

numbers: List[int] = list(map(int, input().split()))
print(sum(Counter(numbers).elements()))
"""
INTERACTOR = """#include <stdio.h>
int main(int count, char **args) {
    int rounds, reply;
    if (fscanf(fopen(args[1], "r"), "%d", &rounds) != 1) return 3;
    for (; rounds; rounds--) {
        printf("%d\\n", rounds);
        fflush(stdout);
        if (scanf("%d", &reply) != 1 || reply != rounds + 1) return 1;
    }
    puts("0");
}
"""
SUCCESSOR = """#include <stdio.h>
int main(void) {
    for (int number; scanf("%d", &number) == 1 && number; fflush(stdout))
        printf("%d\\n", number + 1);
}
"""


def python_tests(folder: Path, rounds: int) -> Figures:
    files = {"problems/sum/problem.yaml": "judge: 1\n"}
    for test in range(TESTS):
        files[f"testdata/sum/all/{test}.in"] = f"{test} 1\n"
        files[f"testdata/sum/all/{test}.ans"] = f"{test + 1}\n"
    _write(folder, files)

    def write_new_solutions() -> None:
        comments = (f"# {time.time_ns()} {number}\n" for number in range(SOLUTIONS))
        _write(folder, {f"class/{n}.py": PYTHON_SUM + text for n, text in enumerate(comments)})

    judge = _judge(folder, "class", "-p", "sum", "-j", "2")
    loop = 'for test in testdata/sum/all/*.in; do "$0" "$1" < "$test" > /dev/null || exit; done'
    in_pairs = 'ls class/*.py | xargs -n 1 -P 2 bash -c "$0" "$1"'
    contenders = {
        "judge": replace(
            judge, success=f"{SOLUTIONS} of {SOLUTIONS} solutions", before=write_new_solutions
        ),
        "shell loop": Contender(["bash", "-c", in_pairs, loop, sys.executable], folder),
    }
    title = f"{SOLUTIONS} Python solutions, {TESTS} tiny tests, -j 2"
    times = race(title, contenders, rounds)
    ratio = times["shell loop"] / times["judge"]
    yield Figure(f"{title}, against a shell loop", ratio, "x faster", 10)


def round_trips(folder: Path, rounds: int) -> Figures:
    spec = "judge: 1\ntime_limit: 60s\njury_time_limit: 60s\ninteractor: interactor.c\n"
    interactor, test = "problems/echo/interactor.c", "testdata/echo/all/1.in"
    files = {interactor: INTERACTOR, "solution.c": SUCCESSOR, test: f"{ROUND_TRIPS}\n"}
    _write(folder, {"problems/echo/problem.yaml": spec, **files})
    for source in (interactor, "solution.c"):
        subprocess.run(["gcc", "-O2", "-o", Path(source).stem, source], cwd=folder, check=True)
    subprocess.run(["mkfifo", "back"], cwd=folder, check=True)
    pipeline = f"set -o pipefail; ./interactor {test} < back | ./solution > back"
    contenders = {
        "judge": _judge(folder, "solution.c", "-p", "echo"),
        "bare pipes": Contender(["bash", "-c", pipeline], folder),
    }
    title = f"{ROUND_TRIPS:,} round trips with a C interactor"
    times = race(title, contenders, rounds)
    ratio = times["judge"] / times["bare pipes"]
    yield Figure(f"{title}, against bare pipes", ratio, "x as long", None, 1.3)


def first_verdict(folder: Path, rounds: int) -> Figures:
    work = Workload(folder, SUM, [(b"1 2\n", b"3\n")])
    cache = folder / "empty-cache"
    contenders = {
        "judge": replace(
            work.judge("test"),
            env={"JUDGE_CACHE_DIR": str(cache)},
            before=lambda: shutil.rmtree(cache, ignore_errors=True),
        ),
        "g++ -O2": Contender(["g++", "-O2", "-o", "plain", "solution.cpp"], folder),
    }
    title = "first C++ verdict with an empty cache"
    times = race(title, contenders, rounds)
    ratio = times["judge"] / times["g++ -O2"]
    yield Figure(f"{title}, against g++ -O2", ratio, "x as long", None, 2)


def _judge(folder: Path, *words: str) -> Contender:
    env = {"JUDGE_CACHE_DIR": str(folder / "cache"), "PATH": PATH}
    return Contender([JUDGE, "submit", *words, "--sandbox", "strict"], folder, "accepted", env=env)


def _write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
