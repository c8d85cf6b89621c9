"""The repository's own problems, judged in a copy of them."""

import shutil
from pathlib import Path

from benchmarks.submissions import PATH
from benchmarks.timing import Contender, Figure, Figures, race
from benchmarks.workload import JUDGE

ROOT = Path(__file__).parents[1]


def domino(folder: Path, rounds: int) -> Figures:
    source = "problems/domino-tiling/solutions/rings.cpp"
    judge = _in_copy(folder, ["submit", source], "1 of 1 solution accepted")
    seconds = race("domino", {"judge": judge}, rounds)["judge"]
    yield Figure("judge submit of the C++ domino solution, built already", seconds, "s")


def cold_verify(folder: Path, _rounds: int) -> Figures:
    """Once: a run is long enough to be its own average."""
    seconds, _ = _in_copy(folder, ["verify"], "OK").run()
    yield Figure("make judge, with an empty cache", seconds, "s")


def _in_copy(folder: Path, words: list[str], success: str) -> Contender:
    for name in ("problems", "testdata", "solutions"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("gen-*"))
    env = {"JUDGE_CACHE_DIR": str(folder / "cache"), "PATH": PATH}
    return Contender([JUDGE, *words, "--sandbox", "strict"], folder, success, env=env)
