"""The runner's pages, with one submission in the history and with 100,000."""

import os
import re
import sqlite3
import statistics
import subprocess
import time
from contextlib import closing
from pathlib import Path
from urllib.request import Request, urlopen

from benchmarks.timing import Figure, Figures
from benchmarks.workload import JUDGE

SUBMISSIONS = 100_000
PAGES = ("/", "/submissions", "/problems/sum")
TOKEN = "the-benchmarks-own-token"
FILES = {
    "problems/sum/problem.yaml": "judge: 1\n",
    "testdata/sum/sample/1.in": "1 2\n",
    "testdata/sum/sample/1.ans": "3\n",
    "a.py": "print(3)\n",
}


def long_history(folder: Path, rounds: int) -> Figures:
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    subprocess.check_output([JUDGE, "submit", "a.py", "-p", "sum"], cwd=folder)
    short = _page_times(folder, 10 * rounds)
    _copy_the_submission(folder / ".judge/history.db", SUBMISSIONS - 1)
    for page, milliseconds in _page_times(folder, 10 * rounds).items():
        print(f"{page} with one submission: {short[page]:.1f} ms")
        yield Figure(f"{page} with {SUBMISSIONS:,} submissions", milliseconds, "ms")


def _copy_the_submission(history: Path, copies: int) -> None:
    columns = "submitted_at, problem, filename, language, source, status, verdict, result"
    query = f"INSERT INTO submissions ({columns}) SELECT {columns} FROM submissions WHERE id = 1"
    with closing(sqlite3.connect(history)) as database, database:
        database.executemany(query, [()] * copies)


def _page_times(folder: Path, count: int) -> dict[str, float]:
    """The median milliseconds of each page."""
    with subprocess.Popen(
        [JUDGE, "serve", "--port", "0"],
        cwd=folder,
        env=os.environ | {"JUDGE_TOKEN": TOKEN},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as server:
        try:
            found = (re.search(r"http://[^/]+", line) for line in server.stdout or ())
            address = next(filter(None, found))[0]
            return {
                page: statistics.median(_milliseconds(address + page) for _ in range(count))
                for page in PAGES
            }
        finally:
            server.terminate()


def _milliseconds(url: str) -> float:
    began = time.perf_counter()
    with urlopen(Request(url, headers={"Authorization": f"Bearer {TOKEN}"})) as response:
        response.read()
    return (time.perf_counter() - began) * 1000
