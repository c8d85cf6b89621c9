"""What is measured. Each scenario prints its medians, and yields its ratios."""

import io
import json
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.contest import contest
from benchmarks.evaluation import api_call, evaluation, memory_of_evaluation
from benchmarks.examples import cold_verify, domino
from benchmarks.long_history import long_history
from benchmarks.overhead import first_verdict, python_tests, round_trips
from benchmarks.peers import PROBLEMTOOLS
from benchmarks.submissions import many_submissions, memory_of_many
from benchmarks.timing import Contender, Figure, Figures, race
from benchmarks.workload import SUM, Workload
from judge import kit

PAIRS = """#include <bits/stdc++.h>
int main(int, char **args) {
    std::mt19937 random(atoi(args[1]));
    std::cout << random() % 1000000000 << ' ' << random() % 1000000000 << std::endl;
}
"""
ECHO = """#include <cstdio>
char buffer[1 << 16];
int main() {
    while (size_t n = fread(buffer, 1, sizeof buffer, stdin)) fwrite(buffer, 1, n, stdout);
}
"""
BUSY = """#include <cstdio>
#include <vector>
int main() {
    std::vector<unsigned> memory(25 << 20, 1);
    unsigned long long rounds, hash = 1;
    if (scanf("%llu", &rounds) != 1) return 1;
    for (unsigned long long i = 0; i < rounds; i++) hash = hash * hash + memory[i & 1023] + i;
    printf("%d\\n", hash != 0);
}
"""


def _sums(folder: Path, count: int) -> Workload:
    tests = ((b"%d %d\n" % (i, 7 * i), b"%d\n" % (8 * i)) for i in range(count))
    return Workload(folder, SUM, tests)


def _speed_up(title: str, times: dict[str, float], at_least: float) -> Figure:
    fastest = min(("verifyproblem", "bt", "oj"), key=times.__getitem__)
    return Figure(
        f"{title}, against {fastest}", times[fastest] / times["judge"], "x faster", at_least
    )


def tiny_tests(folder: Path, rounds: int) -> Figures:
    work = _sums(folder, 1000)
    loops = {"shell loop": work.shell_loop(), "shell loop, static": work.shell_loop("-static")}
    for jobs in (1, 2):
        title = f"1,000 tiny tests, -j {jobs}"
        contenders = {
            "judge": work.judge("submit", "-j", str(jobs)),
            **(loops if jobs == 1 else {}),
        }
        times = race(title, contenders | work.peers(jobs), rounds)
        yield _speed_up(title, times, 10)
        for name in loops if jobs == 1 else ():
            yield Figure(
                f"{title}, against a {name}", times["judge"] / times[name], "x as long", None, 1.6
            )


def one_sample(folder: Path, rounds: int) -> Figures:
    work = _sums(folder, 1)
    times = race("one sample", {"judge": work.judge("test"), **work.peers(1)}, 3 * rounds)
    yield _speed_up("one sample", times, 3)


def edit(folder: Path, rounds: int) -> Figures:
    work = _sums(folder, 1)

    def change() -> None:
        work.source.write_text(f"{SUM}long edited = {time.time_ns()};\n")

    contenders = {
        "judge": replace(work.judge("test"), before=change),
        "g++ -O2": Contender(["g++", "-O2", "-o", "plain", "solution.cpp"], folder, before=change),
    }
    contenders["judge"].run()  # so that the untimed round is the one that precompiles the header
    times = race("edit, then verdict", contenders, 2 * rounds)
    yield Figure(
        "edit, then verdict, against g++ -O2", times["g++ -O2"] / times["judge"], "x faster", 3
    )


def tokens(folder: Path, rounds: int) -> Figures:
    chance = random.Random(1)
    lines = (b" ".join(b"%d" % chance.randrange(10**9) for _ in range(10)) for _ in range(10_000))
    block = b"\n".join(lines) + b"\n"
    answer = block * (100_000_000 // len(block) + 1)
    outputs = {"identical": answer, "other white space": answer.replace(b"\n", b" \n")}
    for kind, output in outputs.items():
        work = Workload(folder.with_name(kind.split()[0]), ECHO, [(output, answer)])
        title = f"100 MB of tokens, {kind}"
        times = race(title, {"judge": work.judge("test"), **work.peers(1)}, rounds)
        yield _speed_up(title, times, 1)
        yield Figure(
            f"{title}, peak resident", work.judge("test").usage()[1] * 1.048576, "MB", None, 100
        )


def floats(folder: Path, rounds: int) -> Figures:
    chance = random.Random(2)
    numbers = [chance.uniform(-1000, 1000) for _ in range(2_000_000)]
    output, answer = (b"".join(form % x for x in numbers) for form in (b"%.8f\n", b"%.10f\n"))
    work = Workload(folder, ECHO, [(output, answer)], "{tolerance: 1e-6}")
    PROBLEMTOOLS.command()
    (validator,) = PROBLEMTOOLS.folder.glob(
        "lib/*/site-packages/problemtools/support/default_validator"
    )
    argv = [str(validator), "loose/00001.in", "loose/00001.out", "tmp", "float_tolerance", "1e-6"]
    contenders = {
        "judge": work.judge("test"),
        "default_validator": Contender(argv, folder, exit_code=42, stdin=folder / "loose/00001.in"),
    }
    times = race("2 million floats", contenders, rounds)
    ratio = times["default_validator"] / times["judge"]
    yield Figure("2 million floats, against problemtools' validator alone", ratio, "x faster", 1)


def kit_reading(_folder: Path, rounds: int) -> Figures:
    chance = random.Random(3)
    for width in (1000, 100, 10):
        rows = 2_000_000 // width
        numbers = [b"%d" % chance.randint(1, 10**9) for _ in range(rows * width)]
        data = b"".join(b" ".join(numbers[row::rows]) + b"\n" for row in range(rows))
        times = [
            (_seconds(_read_bare, data), _seconds(_read_with_kit, data, rows, width))
            for _ in range(2 * rounds)
        ]
        bare, with_kit = map(statistics.median, zip(*times, strict=True))
        title = f"2 million integers in rows of {width:,}"
        print(f"{title}: kit {with_kit:.3f} s, bare {bare:.3f} s")
        yield Figure(f"{title}, kit against bare", with_kit / bare, "x as long", None, 2)


def _read_bare(data: bytes) -> None:
    for line in io.BytesIO(data):
        list(map(int, line.split()))


def _read_with_kit(data: bytes, rows: int, width: int) -> None:
    reader = kit.Reader(io.BytesIO(data), "input", strict=True)
    for _ in range(rows):
        reader.ints(width, 1, 10**9)
        reader.end_line()


def _seconds(work: Callable[..., None], *args: object) -> float:
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def scaling(folder: Path, rounds: int) -> Figures:
    judges = {
        f"{n:,}": _sums(folder.with_name(f"scaling{n}"), n).judge("submit") for n in (1000, 10_000)
    }
    few, many = race("number of tests", judges, rounds).values()
    small, large = (judge.usage()[1] for judge in judges.values())
    print(f"number of tests: peak {small:.1f} MiB and {large:.1f} MiB")
    yield Figure("10,000 tests against 1,000, time", many / few, "x as long", None, 11)
    yield Figure("10,000 tests against 1,000, memory", large / small, "x as much", None, 2)


def accuracy(folder: Path, rounds: int) -> Figures:
    work = Workload(folder, BUSY, [(b"100000000\n", b"1\n")])
    test = folder / "loose/00001.in"
    alone = Contender([work.binary("-static")], folder, "1", stdin=test)
    test.write_text(f"{int(1e8 * 0.5 / alone.usage()[0])}\n")  # a first guess at half a second
    test.write_text(f"{int(int(test.read_text()) * 0.5 / alone.usage()[0])}\n")
    judge = work.judge("test", "--json", "report.json")

    def reported() -> tuple[float, float]:
        judge.run()
        result = json.loads((folder / "report.json").read_text())["submissions"][0]["tests"][0]
        return result["cpu_ms"] / 1000, result["memory_kib"] / 1024

    samples = [(*reported(), *alone.usage()) for _ in range(4 * rounds)]
    cpu, memory, true_cpu, true_memory = map(statistics.median, zip(*samples, strict=True))
    print(f"reported by the judge: {cpu:.3f} s, {memory:.1f} MiB")
    print(f"reported by GNU time: {true_cpu:.3f} s, {true_memory:.1f} MiB")
    yield Figure(
        "reported CPU time, against GNU time", abs(cpu / true_cpu - 1) * 100, "% off", None, 5
    )
    yield Figure(
        "reported memory, against GNU time", abs(memory / true_memory - 1) * 100, "% off", None, 5
    )


def stress(folder: Path, rounds: int) -> Figures:
    work = _sums(folder, 1)
    (folder / "brute.cpp").write_text(f"{SUM}// another program\n")
    (folder / "gen.cpp").write_text(PAIRS)
    options = ("--brute", "brute.cpp", "--gen", "gen.cpp {seed}", "--runs", "3000")
    judge = replace(work.judge("stress", *options), success="3,000 different")
    seconds = race("3,000 stress inputs", {"judge": judge}, rounds)["judge"]
    yield Figure("stress with three C++ programs", 3000 / seconds, "a second", 300)


SCENARIOS = {
    scenario.__name__.replace("_", "-"): scenario
    for scenario in (
        *(tiny_tests, one_sample, edit, tokens, floats, kit_reading, scaling, accuracy),
        *(first_verdict, python_tests, round_trips, domino, cold_verify),
        *(stress, many_submissions, memory_of_many),
        *(api_call, evaluation, memory_of_evaluation, long_history, contest),
    )
}
