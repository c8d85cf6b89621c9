"""Where a solution's input and output go, and telling one that has used the wrong place."""

import os
import re
import stat
from pathlib import Path

from msgspec.structs import replace

from judge.core.run import Output, Run
from judge.core.wording import listed
from judge.languages.executable import Executable

MAX_NAMED_FILES = 3

_READ_NOTHING = rb"EOFError|NoSuchElementException|end of file|unexpected EOF"


def with_output_file(run: Run, folder: Path, name: str, given: set[str]) -> Run:
    """The run with this file as its output. If there is no such file, the output is empty.

    `given` has the names that were in the folder before the run.
    """
    path = folder / name
    if os.path.lexists(path) and stat.S_ISREG(path.lstat().st_mode):
        path.chmod(0o600)  # it may have been made unreadable
        output = Output.of_file(path)
        if output.size or not run.stdout.size:
            return replace(run, stdout=output)
    if run.stdout.size:
        hint = f"it printed to standard output, but the output must go to the file `{name}`"
    elif others := new_files(folder, given):
        hint = f"it wrote {others}, but the output must go to the file `{name}`"
    else:
        hint = f"it wrote no file `{name}`, where the output must go"
    return replace(run, stdout=Output(0, b""), hints=(*run.hints, hint))


def with_input_hint(run: Run, solution: Executable, name: str) -> Run:
    """The run with a hint, if it seems to have read standard input and not this file."""
    if re.search(_READ_NOTHING, run.stderr) or not _mentions(solution, name.partition(".")[0]):
        hint = f"standard input is empty: the input is in the file `{name}`"
        return replace(run, hints=(*run.hints, hint))
    return run


def with_stray_output_hint(run: Run, folder: Path, given: set[str]) -> Run:
    """A run that printed nothing, with a hint if it wrote files instead."""
    if names := new_files(folder, given):
        hint = f"it printed nothing, and wrote {names}; the output must go to standard output"
        return replace(run, hints=(*run.hints, hint))
    return run


def new_files(folder: Path, given: set[str]) -> str:
    """The first few files that a run has made, as a phrase, which is empty if it made none."""
    names = sorted(name for name in set(os.listdir(folder)) - given if not name.startswith("."))
    return listed((f"`{name}`" for name in names[:MAX_NAMED_FILES]), "and") if names else ""


def _mentions(solution: Executable, text: str) -> bool:
    """Whether the main source has a string that begins with the text."""
    source = Path(solution.folder, solution.source).read_bytes()
    return re.search(rb"""["'`/]""" + re.escape(os.fsencode(text)), source) is not None
