"""Starting the `judge` command as a fork of a process that has imported it already.

Importing is most of what a short run costs, and the tests make over a thousand runs.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import judge
from judge.cli.main import main
from tests.killing import kill_at

_PRELOADED = (
    *("cli", "checkers", "engine/preparing", "engine/running", "formats", "parsing"),
    *("reports", "setting", "solving", "web"),
)
"""The folders whose modules most runs would otherwise import as they went."""


def _modules_in(folder):
    root = Path(judge.__file__).parent
    for path in sorted((root / folder).rglob("[!_]*.py")):
        yield ".".join(path.relative_to(root.parent).with_suffix("").parts)


_CONTEXT = multiprocessing.get_context("forkserver")
_MODULES = [module for folder in _PRELOADED for module in _modules_in(folder)]
_CONTEXT.set_forkserver_preload([__name__, *_MODULES])


class ForkedJudge:
    """A `judge` command that writes to these two files, with the methods of a `Popen`.

    `killed` is the arguments of `kill_at`.
    """

    def __init__(self, args, cwd, env, out, err, killed=None):
        self._args = args
        self._child = _CONTEXT.Process(
            target=_become_judge, args=(args, cwd, env, out, err, killed)
        )
        self._child.start()
        self.pid, self.terminate, self.kill = (
            self._child.pid,
            self._child.terminate,
            self._child.kill,
        )

    def poll(self):
        return self._child.exitcode

    returncode = property(poll)

    def send_signal(self, number):
        os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._child.join(timeout)
        if self.returncode is None:
            self.kill()
            raise subprocess.TimeoutExpired(self._args, timeout)
        return self.returncode


def run_forked(args, cwd, timeout, killed=None):
    with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
        code = ForkedJudge(args, cwd, dict(os.environ), out.name, err.name, killed).wait(timeout)
        texts = (Path(file.name).read_text("utf-8", "replace") for file in (out, err))
        return subprocess.CompletedProcess(args, code, *texts)


def _become_judge(args, cwd, env, out, err, killed):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate((os.devnull, out, err)):
        os.dup2(os.open(path, os.O_RDWR | os.O_APPEND), number)
    for name in filter(str.isdigit, os.listdir("/dev/fd")):  # the fork server's pipes
        with suppress(OSError):
            os.set_inheritable(int(name), int(name) < 3)
    sys.argv = [str(Path(judge.__file__).with_name("__main__.py")), *args]
    if killed:
        kill_at(*killed)
    main()
