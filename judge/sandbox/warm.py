"""When a runner starts a program warm, as a fork of an interpreter, and when it starts it cold."""

from judge.core.limits import BORDERLINE_FACTOR, MIB
from judge.core.paths import is_within
from judge.core.run import Run, Stop
from judge.sandbox.command import Command

RUNS_WORTH_A_SERVER = 4
"""Starting a fork server costs about as much as three cold starts."""
MEMORY_MARGIN = 16 * MIB
"""More than the difference that a warm start makes to the resident size, either way."""


class WarmStarts:
    """One runner's choice of fork server. It has one at a time, for one interpreter.

    A server is started only once enough runs have asked for it in a row, so that a single sample
    never waits for one, and two interpreters that take turns do not keep replacing each other's.
    """

    def __init__(self, writable: str) -> None:
        self.writable = writable
        """The folder that a server may write to, and so the only one that its runs can."""
        self._server_id = 0
        self._current: object = None
        self._candidate: object = None
        self._demand = 0
        self._near_limits: tuple[str, ...] = ()

    def server_id(self, command: Command, runs: int) -> int:
        """The number of the server to run the command by, or 0 to start it cold."""
        if command.warm is None or command.argv == self._near_limits:
            return 0
        if not all(is_within(path, self.writable) for path in command.writable):
            return 0
        wanted = (command.argv[0], command.warm.server, command.env)
        if wanted != self._current:
            self._demand = runs + (self._demand if wanted == self._candidate else 0)
            self._candidate = wanted
            if self._demand < RUNS_WORTH_A_SERVER and not command.warm.is_forced:
                return 0
            self._current = wanted
            self._server_id += 1
        self._demand = 0
        return self._server_id

    def must_repeat_cold(self, command: Command, run: Run) -> bool:
        """Whether the run was warm and might have had another verdict cold.

        The same command then starts cold until another takes its place here, so that a slow
        solution is not run twice on every test.
        """
        if command.warm is None or not run.saved_time or not _is_doubtful(command, run):
            return False
        self._near_limits = command.argv
        return True


def _is_doubtful(command: Command, run: Run) -> bool:
    assert command.warm is not None
    if run.memory + MEMORY_MARGIN > BORDERLINE_FACTOR * command.memory:
        return True
    if run.stopped_by is not Stop.NONE:
        return False
    # The server's own frames are on the stack, so it overflows a little earlier.
    if run.exit_code < 0 or b"RecursionError" in run.stderr:
        return True
    return (
        run.cpu_time + run.saved_time > BORDERLINE_FACTOR * command.warm.time_limit
        or run.wall_time + run.saved_time > BORDERLINE_FACTOR * command.wall_time
    )
