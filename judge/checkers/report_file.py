"""What testlib.h makes of `checker_args`.

Its command line is `INPUT OUTPUT ANSWER [REPORT [-appes]]`, and a checker may also be given
`--testset X` and `--group X`. So it takes one extra argument for the name of a report file, writes
its message there and not to standard error, and refuses any more.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from judge.core.run import Run
from judge.languages.executable import Executable

_USED_REPORT = b"See file to check exit message\n"
_REFUSALS = (b"FAIL Program must be run with the following", b"FAIL Can not write to the result")
_POINTS = 7
_FIX = (
    "remove `checker_args`, or give a checker only `--testset X` and `--group X`, which it reads "
    "with checker.testset() and checker.group()"
)


def with_report(program: Executable, run: Run, folder: Path, args: Sequence[str]) -> Run | str:
    """The run as it would have been with no report file, or else how the arguments broke it."""
    if args and any(refusal in run.stderr for refusal in _REFUSALS):
        return f"cannot take `checker_args`, which testlib.h reads as a report file's name; {_FIX}"
    if not (args and run.stderr.endswith(_USED_REPORT)):
        return run
    cause = "took `checker_args` for the name of testlib.h's report file"
    if _may_be_partly_correct(program):
        return f"{cause}, where `_pc` cannot be told from other verdicts; {_FIX}"
    reports = [path for path in folder.iterdir() if path.name in args and path.is_file()]
    if len(reports) != 1 or "-appes" in map(str.lower, args):
        return f"{cause}, and its verdict cannot be read there; {_FIX}"
    with reports[0].open("rb") as report:
        message = b"points " * (run.exit_code == _POINTS) + report.read(1 << 16)
    return replace(run, stderr=(run.stderr.removesuffix(_USED_REPORT) + message).lstrip())


def _may_be_partly_correct(program: Executable) -> bool:
    """Whether the program's source uses `_pc(n)`, which exits with n as if that were a verdict."""
    files = (path for path in Path(program.folder).rglob("*.*") if path.name != "testlib.h")
    return any(
        re.search(rb"\b_(pc|partially)\b", path.read_bytes()) for path in files if path.is_file()
    )
