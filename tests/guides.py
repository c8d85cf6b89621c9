"""Following a guide in docs/ as its reader would."""

import re
import shlex
import subprocess

from tests.support import ROOT

_BLOCK = re.compile(r"(?ms)(?:^`([^`\n]+)`:\n\n)?^```(\w+)\n(.*?)^```$")


def follow(workspace, guide):
    """Saves each block that has a path above it, and runs each line of the `sh` blocks.

    A line must exit 0, unless its comment says otherwise. Returns what each `judge` printed.
    """
    printed = []
    for path, kind, text in _BLOCK.findall((ROOT / "docs" / guide).read_text()):
        if path:
            workspace.write({path: text})
        for line in text.splitlines() if kind == "sh" else ():
            program, *args = shlex.split(line, comments=True)
            if "runs until" in line:  # a server, which is for the caller to start
                continue
            if program == "judge":
                done = workspace.run(*args)
            else:
                done = subprocess.run(
                    line, shell=True, cwd=workspace.root, capture_output=True, text=True
                )
            printed += [done.stdout + done.stderr] if "judge" in (program, *args) else []
            expected = re.search(r"# exits (\d)", line)
            assert done.returncode == int(expected[1] if expected else 0), (line, printed[-1:])
    return printed
