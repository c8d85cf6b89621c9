"""Having SIGKILL end this process just before its Nth rename or unlink.

Those are the moments at which what is on the disk changes for a reader.
"""

import os
import signal
import sys


def kill_at(step, within):
    """Counts only the steps whose first path is in the folder `within`."""

    def count(event, args):
        nonlocal step
        if event in ("os.rename", "os.remove") and os.fspath(args[0]).startswith(within):
            step -= os.path.lexists(args[0])
            if step == 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)
