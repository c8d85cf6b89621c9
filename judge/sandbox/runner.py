"""The judge's end of one supervisor process."""

import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from judge.core.diagnostics import JudgeError
from judge.core.run import Run
from judge.core.wording import duration
from judge.sandbox import protocol
from judge.sandbox.command import Command, Protections
from judge.sandbox.machine_lock import MachineLock

RETRY_WALL_FACTOR = 5
"""How many times its wall limit a run gets when it is repeated after being starved of CPU."""


class Runner:
    """Runs one command at a time in the sandbox, through a supervisor process of its own.

    Borrow one from a `Pool`, and call `run`. The supervisor ends, with all that it started, when
    the judge does.
    """

    def __init__(
        self,
        supervisor: Sequence[str],
        folder: Path,
        machine_lock: MachineLock,
        *,
        takes_pipes: bool = False,
    ) -> None:
        self.folder = folder
        """A folder for files that the judge hands to programs. It goes with the supervisor."""
        self.scratch = folder / "scratch"
        """Where a program may write. It is emptied before each run."""
        self.scratch.mkdir(parents=True)
        self.machine_lock = machine_lock
        self._encoded = lru_cache(maxsize=8)(self._encode)
        self._supervisor = supervisor
        self._pair: list[Runner] = []
        self._has_ended = False

        their_input, requests = _socket_pair() if takes_pipes else os.pipe()
        replies, their_output = os.pipe()
        self._requests = open(requests, "wb")  # noqa: SIM115
        self._replies = open(replies, "rb")  # noqa: SIM115
        pipes = [(os.POSIX_SPAWN_DUP2, their_input, 0), (os.POSIX_SPAWN_DUP2, their_output, 1)]
        try:
            argv = [*supervisor, str(folder)]
            self._pid = os.posix_spawn(argv[0], argv, os.environ, file_actions=pipes)
        except OSError as failure:
            self._close_pipes()
            raise JudgeError(f"cannot start {supervisor[0]}: {failure.strerror}") from None
        finally:
            os.close(their_input)
            os.close(their_output)

        greeting = self._replies.readline().split()
        if len(greeting) != 2:
            self.close()
            raise JudgeError(f"{supervisor[0]} ended as soon as it started")
        self.protections = Protections(int(greeting[0]), greeting[1] == b"1")

    @property
    def is_broken(self) -> bool:
        """Whether a supervisor was interrupted or has failed, so that it cannot be relied on."""
        return any(runner._has_ended for runner in (self, *self._pair))

    def run(self, command: Command, stdin: str | None = None, *, alone: bool = False) -> Run:
        """Runs the command on the file `stdin`. With `alone`, no other run goes on meanwhile.

        A run that was starved of CPU is repeated. Raises JudgeError if the program could not be
        given a fair run.
        """
        with self.machine_lock.alone() if alone else self.machine_lock:
            (run,) = self._exchange(command, [stdin or ""])
        return self._repeated(command, stdin or "") if run.starved else run

    def run_several(self, command: Command, inputs: Sequence[str]) -> list[Run]:
        """Runs the command on the first input, and on more as long as the runs are trivial.

        A trivial run is quick, successful and short of output.
        """
        with self.machine_lock:
            runs = self._exchange(command, inputs)
        if runs[-1].starved:
            runs[-1] = self._repeated(command, inputs[len(runs) - 1])
        return runs

    def _repeated(self, command: Command, stdin: str) -> Run:
        with self.machine_lock.alone():
            (run,) = self._exchange(
                replace(command, wall_time=command.wall_time * RETRY_WALL_FACTOR), [stdin]
            )
        if run.starved:
            raise JudgeError(
                f"the machine is too busy to time anything: a program got "
                f"{duration(run.cpu_time)} of CPU time in {duration(run.wall_time)}",
                "try again when it is quieter",
            )
        return replace(run, was_starved=True)

    def pair(self) -> tuple["Runner", "Runner"]:
        """Two more runners, for programs that talk to each other. They end with this one."""
        while len(self._pair) < 2:
            folder = self.folder.with_name(f"{self.folder.name}-{len(self._pair)}")
            self._pair.append(Runner(self._supervisor, folder, self.machine_lock, takes_pipes=True))
        return self._pair[0], self._pair[1]

    def start(self, command: Command, stdin: int, stdout: int) -> None:
        """Starts a run on these pipes. It is over when this runner is readable."""
        import socket  # 4 ms, which only interactive problems need

        self._send(replace(command, piped=True), [""])
        with socket.socket(fileno=os.dup(self._requests.fileno())) as channel:
            socket.send_fds(channel, [b"p"], [stdin, stdout])

    def fileno(self) -> int:
        return self._replies.fileno()

    def end_run(self) -> None:
        """Ends the run that was started, as if at its wall limit. Too early, this does nothing."""
        os.kill(self._pid, signal.SIGUSR1)

    def finish(self) -> Run:
        """Waits for the run that `start` began, and gives its result."""
        return self._receive()[0]

    def interrupt(self) -> None:
        """Makes a `run` in another thread end at once."""
        self._has_ended = True
        for runner in (self, *self._pair):
            os.kill(runner._pid, signal.SIGTERM)

    def close(self) -> None:
        while self._pair:
            self._pair.pop().close()
        self._close_pipes()
        with suppress(ChildProcessError):  # if the judge was started with SIGCHLD ignored
            os.waitpid(self._pid, 0)

    def _close_pipes(self) -> None:
        with suppress(BrokenPipeError):
            self._requests.close()
        self._replies.close()

    def _exchange(self, command: Command, inputs: Sequence[str]) -> list[Run]:
        self._send(command, inputs)
        return self._receive()

    def _receive(self) -> list[Run]:
        try:
            return protocol.read_replies(self._replies)
        except JudgeError:
            self._has_ended = True
            raise

    def _encode(self, command: Command) -> bytes:
        return protocol.encode_command(command, self.protections, str(self.scratch))

    def _send(self, command: Command, inputs: Sequence[str]) -> None:
        with suppress(BrokenPipeError):  # reading then says that the supervisor has gone
            self._requests.write(protocol.encode_request(self._encoded(command), inputs))
            self._requests.flush()


def _socket_pair() -> tuple[int, int]:
    import socket  # 4 ms, which only interactive problems need

    first, second = socket.socketpair()
    return first.detach(), second.detach()
