"""Kinds of jury program that are not in any language of the catalog."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from judge.languages.language import Language

SCRIPTS = Language(
    id="scripts",
    name="A program with build and run scripts",
    # Through a shell, which also runs a script that has no #! line.
    build=(
        "sh",
        "-c",
        "[ ! -e build ] || ./build || exit; [ -e run ] || ! echo there is no run >&2",
    ),
    run=("sh", "-c", '"$0" "$@"', "{dir}/run"),
    companions=("python3", "pypy3", "cc", "c++", "javac", "java"),
    read=("/etc/java*",),
    processes=True,
    build_time_limit=120.0,
)

BINARY = Language(id="binary", name="A compiled program", run=("{source}",))


def is_binary(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
    return False


def checktestdata() -> Language:
    """The language of `.ctd` input validators, which are converted to Python and then run."""
    package = find_spec("checktestdata")
    home = os.path.dirname(os.path.dirname(package.origin)) if package and package.origin else ""
    return Language(
        id="checktestdata",
        name="Checktestdata",
        extensions=(".ctd",),
        build=(sys.executable, "-m", "checktestdata", "{source}", "--convert", "converted.py"),
        build_env={"PYTHONPATH": home, "PYTHONDONTWRITEBYTECODE": "1"},
        run=(sys.executable, "-S", "{dir}/converted.py"),
        read=(home,) if home else (),
        takes_args=False,
    )
