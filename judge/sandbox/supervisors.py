"""The commands that start the two supervisors. The launcher is compiled on first use."""

import os
import sys
from pathlib import Path

from judge.core.diagnostics import JudgeError
from judge.core.wording import beginning
from judge.sandbox.host import ask, which
from judge.store.cache import Cache, fingerprint

SOURCES = Path(__file__).with_name("launcher")


def portable() -> list[str]:
    """The command that starts the portable supervisor, which is written in Python."""
    package_parent = str(Path(__file__).parents[2])
    start = "import sys; sys.path.append(sys.argv.pop(1)); import judge.sandbox.portable as p"
    return [sys.executable, "-P", "-c", f"{start}; p.serve(sys.argv[1])", package_parent]


def launcher(cache: Cache) -> list[str]:
    """The command that starts the C launcher, which is compiled first unless it is cached.

    Raises JudgeError, with the reason, on a machine that cannot have the launcher.
    """
    if sys.platform != "linux":
        raise JudgeError("the launcher needs Linux")
    sources = sorted(SOURCES.glob("*.[ch]"))
    key = fingerprint("launcher", os.uname().machine, [file.read_bytes() for file in sources])
    folder = cache.find("builds", key) or _compile(cache, key, sources)
    return [str(folder / "launcher")]


def _compile(cache: Cache, key: str, sources: list[Path]) -> Path:
    compiler = which("cc") or which("gcc") or which("clang")
    if not compiler:
        raise JudgeError("there is no C compiler to build the launcher; install gcc")
    units = [str(file) for file in sources if file.suffix == ".c"]
    with cache.draft_folder() as draft:
        answer = ask([compiler, "-std=gnu11", "-O1", "-o", str(draft / "launcher"), *units])
        if not answer.ok:
            raise JudgeError(f"{compiler} cannot build the launcher: {beginning(answer.stderr, 3)}")
        return cache.publish(draft, "builds", key)
