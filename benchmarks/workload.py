"""One piece of work, laid out for the judge and for each peer."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from uuid import uuid4

from benchmarks.peers import BAPCTOOLS, OJ, PROBLEMTOOLS
from benchmarks.timing import Contender

JUDGE = str(Path(sys.executable).with_name("judge"))

SUM = """#include <bits/stdc++.h>
using namespace std;
int main() { long long a, b; cin >> a >> b; cout << a + b << endl; }
"""

_NATIVE = "judge: 1\ntime_limit: 10s\nmemory_limit: 1GiB\noutput_limit: 256MiB\n"
_LEGACY = "name: Work\nlimits: {memory: 1024, output: 256}\n"
_CURRENT = """\
problem_format_version: 2025-09
name: Work
limits: {time_limit: 10, memory: 1024, output: 256}
"""


class Workload:
    def __init__(
        self,
        folder: Path,
        source: str,
        tests: Iterable[tuple[bytes, bytes]],
        checker: str = "tokens",
    ) -> None:
        self.folder = folder
        self.source = self._write("solution.cpp", source)
        self.env = {
            "JUDGE_CACHE_DIR": str(folder.parent / "cache" / "judge"),
            "XDG_CACHE_HOME": str(folder.parent / "cache"),
            "TMPDIR": str(self._write("tmp/.keep", "").parent),
        }
        self._write("problems/work/problem.yaml", f"{_NATIVE}checker: {checker}\n")
        self._write("legacy/work/problem.yaml", _LEGACY)
        self._write("legacy/work/problem_statement/problem.en.tex", "\\problemname{Work}\n")
        self._write("current/work/problem.yaml", f"{_CURRENT}uuid: {uuid4()}\n")
        self._write("current/work/statement/problem.en.tex", "\\problemname{}\n")
        for package in ("legacy", "current"):
            self._write(f"{package}/work/submissions/accepted/solution.cpp", source)
            (folder / package / "work/data/sample").mkdir(parents=True)
        self.count = 0
        for self.count, (question, answer) in enumerate(tests, 1):
            self._add_test(f"{self.count:05}", question, answer)

    def binary(self, *flags: str) -> str:
        path = self.folder / "".join(["solution", *flags])
        if not path.exists():
            subprocess.run(["g++", "-O2", *flags, "-o", path, self.source], check=True)
        return str(path)

    def judge(self, command: str, *options: str) -> Contender:
        argv = [JUDGE, command, "solution.cpp", "-p", "work", "--sandbox", "strict", *options]
        return Contender(argv, self.folder, f"{self.count:,} of {self.count:,} test", env=self.env)

    def peers(self, jobs: int) -> dict[str, Contender]:
        self._skip_update_check()
        one_at_a_time = jobs == 1  # oj and bt are at their best with no pool of workers then
        verify = [PROBLEMTOOLS.command(), "legacy/work", "-p", "submissions", "-t", "10"]
        bt = [BAPCTOOLS.command(), "run", "-G", "-B", "-S", "-j", str(0 if one_at_a_time else jobs)]
        oj = [OJ.command(), "test", "-c", self.binary("-static"), "-d", "loose", "-N"]
        oj += [] if one_at_a_time else ["-j", str(jobs)]
        return {
            "verifyproblem": Contender(
                [*verify, "-j", str(jobs)], self.folder, "OK: AC", env=self.env
            ),
            "bt": Contender(bt, self.folder / "current/work", "AC", env=self.env),
            "oj": Contender(oj, self.folder, f"{self.count} cases", env=self.env),
        }

    def shell_loop(self, *flags: str) -> Contender:
        loop = 'for test in loose/*.in; do "$0" < "$test" > /dev/null; done'
        return Contender(["bash", "-c", loop, self.binary(*flags)], self.folder)

    def _write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def _add_test(self, name: str, question: bytes, answer: bytes) -> None:
        places = ("testdata/work/sample", "legacy/work/data/secret", "current/work/data/secret")
        for data, ending, loose_ending in ((question, "in", "in"), (answer, "ans", "out")):
            original = self._write(f"loose/{name}.{loose_ending}", "")
            original.write_bytes(data)
            for place in places:
                (self.folder / place).mkdir(parents=True, exist_ok=True)
                os.link(original, self.folder / place / f"{name}.{ending}")

    def _skip_update_check(self) -> None:
        """oj asks PyPI for updates unless its cache says that it has just done so."""
        names = ("online-judge-tools", "online-judge-api-client")
        cache = {name: {"time": int(time.time()), "version": "0.0.0"} for name in names}
        self._write("../cache/online-judge-tools/pypi.json", json.dumps(cache))
