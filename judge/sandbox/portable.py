"""The supervisor for machines without the launcher. It enforces limits, and confines nothing.

It is a process of its own, like the launcher, so it can fork safely and clean up after a judge
that was killed.
"""

import os
import resource
import select
import shutil
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

from judge.core.run import Stop
from judge.sandbox.protocol import EXCERPT, REPLY, read_request

GLANCE = 0.004
GLANCES_PER_SURVEY = 12
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024

Request = dict[str, list[str]]


def serve(folder: str) -> None:
    with suppress(OSError):
        os.setsid()
    os.closerange(3, 4096)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    try:
        _send(b"0 0\n")
        while request := read_request(sys.stdin.buffer):
            try:
                reply = _Supervision(request, Path(folder), woken).run()
            except OSError as problem:
                text = f"cannot run {request['a'][0]}: {problem}".encode(errors="replace")
                reply = REPLY.pack(*[0] * 8, True, len(text), 0, 0, 0) + text
            _send(reply)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        shutil.rmtree(folder, ignore_errors=True)


def _send(data: bytes) -> None:
    with suppress(BrokenPipeError):
        while data:
            data = data[os.write(1, data) :]


class _Supervision:
    def __init__(self, request: Request, folder: Path, woken: int) -> None:
        self._request = request
        self._folder = folder
        self._woken = woken
        self._cpu_us, self._wall_us, self._memory, self._output, self._tasks = (
            int(request[tag][0]) for tag in "CWMOT"
        )
        self._stdin, self._stdout, self._stderr = (folder / name for name in ("0", "1", "2"))
        self._family: set[psutil.Process] = set()
        self._peak = 0

    def run(self) -> bytes:
        self._prepare()
        started = time.monotonic()
        pid = self._spawn()
        try:
            stop, status, usage, queued = self._watch(pid, started)
        finally:
            self._kill_all(pid)
        wall_time = time.monotonic() - started
        if usage is None:
            _, status, usage = os.wait4(pid, 0)
        if not stop and _folder_bytes(self._request["d"][0]) > self._output:
            stop = Stop.FILES
        # The kernel's peak is exact, but includes the copy of this process that fork made.
        if usage.ru_maxrss * MAXRSS_UNIT > psutil.Process().memory_info().rss:
            self._peak = max(self._peak, usage.ru_maxrss * MAXRSS_UNIT)
        times = [int(t * 1e6) for t in (usage.ru_utime + usage.ru_stime, wall_time, queued)]
        return self._reply([status, stop, *times, self._peak // 1024])

    def _prepare(self) -> None:
        scratch = self._folder / "scratch"
        if any(scratch.iterdir()):
            shutil.rmtree(scratch)
            scratch.mkdir()
        for stream in (self._stdin, self._stdout, self._stderr):
            stream.unlink(missing_ok=True)
            stream.touch()
        if self._request["i"][0]:
            shutil.copyfile(self._request["i"][0], self._stdin)

    def _spawn(self) -> int:
        failures, failure = os.pipe()
        pid = os.fork()
        if pid == 0:
            self._become(failure)
        os.close(failure)
        with open(failures, "rb") as stream:
            if reason := stream.read():
                os.waitpid(pid, 0)
                raise OSError(reason.decode(errors="replace"))
        return pid

    def _become(self, failure: int) -> NoReturn:
        try:
            os.setpgid(0, 0)
            os.dup2(os.open(self._stdin, os.O_RDONLY), 0)
            os.dup2(os.open(self._stdout, os.O_WRONLY), 1)
            os.dup2(os.open(self._stderr, os.O_WRONLY), 2)
            os.chdir(self._request["d"][0])
            for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):
                signal.signal(number, signal.SIG_DFL)
            _limit(resource.RLIMIT_FSIZE, self._output + 1)
            _limit(resource.RLIMIT_CPU, self._cpu_us // 10**6 + 2)
            _limit(resource.RLIMIT_CORE, 0)
            with suppress(ValueError):  # macOS has a ceiling of its own
                _limit(resource.RLIMIT_STACK, int(self._request["K"][0]))
            env = dict(variable.split("=", 1) for variable in self._request["e"])
            os.execve(self._request["a"][0], self._request["a"], env)
        except BaseException as problem:
            os.write(failure, str(problem).encode(errors="replace"))
        os._exit(127)

    def _watch(
        self, pid: int, started: float
    ) -> tuple[Stop, int, resource.struct_rusage | None, float]:
        """The stop; the status and usage of a program that ended; the queued time."""
        with suppress(psutil.Error):
            self._family.add(psutil.Process(pid))
        glances = 0
        while True:
            stop = self._glance(survey=glances % GLANCES_PER_SURVEY == 1)
            ended, status, usage = os.wait4(pid, os.WNOHANG)
            if ended:
                return Stop.NONE, status, usage, 0
            if stop:
                return stop, 0, None, 0
            if time.monotonic() - started > self._wall_us / 1e6:
                return Stop.WALL, 0, None, _queued_time(pid)
            ready, _, _ = select.select([0, self._woken], [], [], GLANCE)
            if 0 in ready:  # the judge sends nothing during a run, so it has gone
                sys.exit()
            if ready:
                os.read(self._woken, 64)
            glances += 1

    def _glance(self, *, survey: bool) -> Stop:
        cpu_time = resident = tasks = 0.0
        for process in list(self._family):
            with suppress(psutil.Error), process.oneshot():
                if survey:
                    self._family.update(process.children())
                cpu_time += sum(process.cpu_times()[:4])
                resident += process.memory_info().rss
                tasks += process.num_threads()
        self._peak = max(self._peak, int(resident))
        if resident > self._memory:
            return Stop.MEMORY
        if max(self._stdout.stat().st_size, self._stderr.stat().st_size) > self._output:
            return Stop.OUTPUT
        if cpu_time * 1e6 > self._cpu_us:
            return Stop.CPU
        if tasks > self._tasks:
            return Stop.TASKS
        if survey and _folder_bytes(self._request["d"][0]) > self._output:
            return Stop.FILES
        return Stop.NONE

    def _kill_all(self, pid: int) -> None:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        for process in self._family:
            with suppress(psutil.Error):
                process.kill()

    def _reply(self, facts: list[int]) -> bytes:
        out_size, err_size = self._stdout.stat().st_size, self._stderr.stat().st_size
        with self._stdout.open("rb") as out, self._stderr.open("rb") as err:
            start = err.read(EXCERPT)
            err.seek(max(EXCERPT, err_size - EXCERPT))
            path = bytes(self._stdout) if out_size > EXCERPT else b""
            strings = [b"", path, out.read(EXCERPT), start + err.read(EXCERPT)]
        return REPLY.pack(*facts, out_size, err_size, True, *map(len, strings)) + b"".join(strings)


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))


def _folder_bytes(path: str) -> int:
    total = 0
    for folder, _, names in os.walk(path):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(folder, name)).st_size
    return total


def _queued_time(pid: int) -> float:
    """Only Linux tells."""
    waits = [0]
    with suppress(OSError):
        for file in Path(f"/proc/{pid}/task").glob("*/schedstat"):
            waits.append(int(file.read_text().split()[1]))
    return max(waits) / 1e9
