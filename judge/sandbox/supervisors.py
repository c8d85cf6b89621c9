"""The two kinds of supervisor, and how to start each. The launcher is compiled on first use."""

import os
import sys
from pathlib import Path

from msgspec import Struct

from judge.core.diagnostics import JudgeError
from judge.core.wording import beginning
from judge.sandbox.host import ask, which
from judge.store.cache import Cache, fingerprint

LAUNCHER_SOURCES = Path(__file__).with_name("launcher")
PRELOAD_SOURCES = Path(__file__).with_name("preload")
_PRELOAD, _LIBRARY = "judge-preload.so", "launcher.so"


class Supervisor(Struct, frozen=True):
    """A kind of process that starts programs, and keeps them within their limits."""

    argv: tuple[str, ...]
    forking_argv: tuple[str, ...]
    """The command of a supervisor whose programs may start processes."""
    preload: str = ""
    """The library that a confined program needs for POSIX semaphores and shared memory."""
    library: str = ""
    """The launcher as a shared library, for a fork server to load."""


def portable() -> Supervisor:
    """The portable supervisor, which is written in Python."""
    package_parent = str(Path(__file__).parents[2])
    start = "import sys; sys.path.append(sys.argv.pop(1)); import judge.sandbox.portable as p"
    argv = (sys.executable, "-P", "-c", f"{start}; p.serve(sys.argv[1])", package_parent)
    return Supervisor(argv, argv)


def launcher(cache: Cache) -> Supervisor:
    """The C launcher, which is compiled first unless it is cached.

    Raises JudgeError, with the reason, on a machine that cannot have the launcher.
    """
    if sys.platform != "linux":
        raise JudgeError("the launcher needs Linux")
    sources = sorted([*LAUNCHER_SOURCES.glob("*.[ch]"), *PRELOAD_SOURCES.glob("*.[ch]")])
    key = fingerprint("launcher", os.uname().machine, [file.read_bytes() for file in sources])
    folder = cache.find("builds", key) or _compile(cache, key)
    path = str(folder / "launcher")
    return Supervisor(
        (path,), (path, "--processes"), str(folder / _PRELOAD), str(folder / _LIBRARY)
    )


def _compile(cache: Cache, key: str) -> Path:
    compiler = which("cc") or which("gcc") or which("clang")
    if not compiler:
        raise JudgeError("there is no C compiler to build the launcher; install gcc")
    with cache.draft_folder() as draft:

        def run(output: str, *arguments: str | Path) -> None:
            flags = ("-std=gnu11", "-O1", "-fPIC", "-o", draft / output, *arguments)
            if not (answer := ask([compiler, *map(str, flags)])).ok:
                cause = beginning(answer.stderr, 3)
                raise JudgeError(f"{compiler} cannot build the launcher: {cause}")

        # As one unit, the system's headers are read once, which takes a third of the time.
        units = sorted(LAUNCHER_SOURCES.glob("*.c"))
        (draft / "all.c").write_text("".join(f'#include "{unit.name}"\n' for unit in units))
        run("all.o", "-c", "-fvisibility=hidden", "-I", LAUNCHER_SOURCES, draft / "all.c")
        run("launcher", draft / "all.o", "-pthread")
        run(_LIBRARY, draft / "all.o", "-pthread", "-shared", "-Wl,-z,now")
        # This is linked against no C library, so that it uses whichever the program has.
        run(_PRELOAD, *PRELOAD_SOURCES.glob("*.c"), "-shared", "-nostdlib")
        for name in ("all.c", "all.o"):
            (draft / name).unlink()
        return cache.publish(draft, "builds", key)
