"""Running a solution and an interactor, with the judge relaying what each writes to the other.

Because the judge passes every byte on, it knows who finished first before the other side sees an
end of file, can spare both a broken pipe, and has a transcript.
"""

import os
import select
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import JudgeError
from judge.core.run import Output, Run, Stop
from judge.core.wording import beginning
from judge.sandbox.command import PATIENCE, Command
from judge.sandbox.runner import Runner

if TYPE_CHECKING:
    from judge.sandbox.activity import Programs

SAMPLE_SECONDS = 0.04
"""How often the relay looks whether both programs are idle."""
KEPT_PIECES, KEPT_BYTES, KEPT_LINES = 64, 2048, 10


class Dialogue(Struct, frozen=True):
    """The result of running a solution with an interactor: both runs, and what passed between."""

    solution: Run
    interactor: Run
    solution_ended_first: bool
    idle_time: float
    """The seconds for which both programs slept or waited for input, while the solution ran."""
    transcript: str


class _Side:
    """One program, and the bytes that are on their way to it."""

    def __init__(self, runner: Runner, command: Command, prefix: str, stack: ExitStack) -> None:
        self.prefix = prefix
        self.bytes_written = 0
        self.pending = b""
        self.result: Run | JudgeError | None = None
        stdin, write_end = os.pipe()
        read_end, stdout = os.pipe()
        self.to_stdin = stack.enter_context(open(write_end, "wb", buffering=0))  # noqa: SIM115
        self.from_stdout = stack.enter_context(open(read_end, "rb", buffering=0))  # noqa: SIM115
        os.set_blocking(write_end, False)
        try:
            self.connection = runner.start(command, stdin, stdout)
        finally:
            os.close(stdin)
            os.close(stdout)

    def deliver(self) -> None:
        """Writes as many pending bytes as fit, or drops them if the program reads no more."""
        try:
            self.pending = self.pending[self.to_stdin.write(self.pending) or 0 :]
        except BrokenPipeError:
            self.pending = b""

    def collect(self) -> None:
        try:
            (self.result,) = self.connection.receive()
        except JudgeError as failure:
            self.result = failure


class _Transcript:
    """The beginning and the end of what the two programs wrote, kept in bounded memory."""

    def __init__(self) -> None:
        self._first: list[tuple[str, bytes]] = []
        self._last: deque[tuple[str, bytes]] = deque(maxlen=KEPT_PIECES)
        self._is_whole = True

    def add(self, prefix: str, data: bytes) -> None:
        if len(data) > KEPT_BYTES or len(self._last) == KEPT_PIECES:
            self._is_whole = False
        if len(self._first) < KEPT_PIECES:
            self._first.append((prefix, data[:KEPT_BYTES]))
        self._last.append((prefix, data[-KEPT_BYTES:]))

    def text(self) -> str:
        first, last = _lines(self._first), _lines(list(self._last))
        if self._is_whole and len(first) <= 2 * KEPT_LINES:
            return "\n".join(first)
        return "\n".join([*first[:KEPT_LINES], "...", *last[-KEPT_LINES:]])


def _lines(pieces: list[tuple[str, bytes]]) -> list[str]:
    turns: list[tuple[str, bytes]] = []
    for prefix, data in pieces:
        turns.append((prefix, turns.pop()[1] + data if turns and turns[-1][0] == prefix else data))
    return [
        f"{prefix} {beginning(line, 1, 80)}" for prefix, data in turns for line in data.splitlines()
    ]


def converse(
    runner: Runner, solution: Command, interactor: Command, has_rejected: Callable[[Run], bool]
) -> Dialogue:
    """Runs a solution and an interactor, each reading what the other writes, until both end.

    Only the time in which both are idle counts against the solution's wall limit. A dialogue that
    is too slow in any other way ends as `Stop.STARVED`. The solution is ended early once
    `has_rejected` is true of the interactor's run. The caller must hold the runner's machine lock.
    """
    longest = solution.wall_time * PATIENCE + interactor.wall_time
    was_ended = False
    with ExitStack() as stack:
        solution_runner, interactor_runner = runner.pair()
        solution_side = _Side(solution_runner, replace(solution, wall_time=longest), ">", stack)
        interactor_side = _Side(
            interactor_runner,
            replace(interactor, wall_time=longest + solution.wall_time),
            "<",
            stack,
        )
        relay = _Relay(solution_side, interactor_side)
        while solution_side.result is None or interactor_side.result is None:
            relay.step()
            interactor_result = interactor_side.result
            is_decided = isinstance(interactor_result, JudgeError) or (
                interactor_result is not None and has_rejected(interactor_result)
            )
            is_over_limit = (
                relay.idle_time > solution.wall_time
                or solution_side.bytes_written > solution.output
            )
            if solution_side.result is None and (
                is_over_limit or (is_decided and relay.ended_first is interactor_side)
            ):
                solution_side.connection.end_run()
                was_ended = True
        relay.drain()
    if isinstance(solution_side.result, JudgeError):
        raise solution_side.result
    if isinstance(interactor_side.result, JudgeError):
        raise interactor_side.result
    run = replace(solution_side.result, stdout=Output(solution_side.bytes_written, b""))
    if solution_side.bytes_written > solution.output and run.stopped_by is Stop.WALL:
        run = replace(run, stopped_by=Stop.OUTPUT)
    elif run.stopped_by is Stop.WALL and not was_ended:
        run = replace(run, stopped_by=Stop.STARVED)
    return Dialogue(
        run,
        interactor_side.result,
        relay.ended_first is solution_side,
        relay.idle_time,
        relay.transcript.text(),
    )


class _Relay:
    """Copies each program's output to the other's input, and notes which program ended first."""

    def __init__(self, solution: _Side, interactor: _Side) -> None:
        self.ended_first: _Side | None = None
        self.idle_time = 0.0
        self.transcript = _Transcript()
        self._sampled_at = time.monotonic()
        self._solution = solution
        self._directions = ((solution, interactor), (interactor, solution))

    def step(self) -> None:
        """Waits for a pipe to be ready or a program to end, and deals with it.

        A program's output is not read while its earlier output is still pending, which bounds the
        memory.
        """
        poller = select.poll()
        for sender, receiver in self._directions:
            if receiver.pending:
                poller.register(receiver.to_stdin, select.POLLOUT)
            if not sender.from_stdout.closed and not (receiver.pending and self.ended_first):
                poller.register(sender.from_stdout, 0 if receiver.pending else select.POLLIN)
            if sender.result is None:
                poller.register(sender.connection, select.POLLIN)
        until_sample = self._sampled_at + SAMPLE_SECONDS - time.monotonic()
        ready = dict(poller.poll(max(until_sample * 1000, 0)))
        if until_sample <= 0 or not ready:
            # Only the relay can wake a program that waits for input, and it has nothing to pass on.
            is_idle = not ready and self._programs_are_idle() and not poller.poll(0)
            before, self._sampled_at = self._sampled_at, time.monotonic()
            self.idle_time += self._sampled_at - before if is_idle else 0
        for sender, receiver in self._directions:
            self._pass_on(sender, receiver, ready)

    def drain(self) -> None:
        """Records the output that is left in the pipes once both programs have ended."""
        for sender, _ in self._directions:
            with suppress(ValueError):  # it is closed already
                os.set_blocking(sender.from_stdout.fileno(), False)
                self._read_from(sender)

    def _programs_are_idle(self) -> bool:
        running = [side.connection.pid for side, _ in self._directions if side.result is None]
        return self._solution.result is None and self._programs.are_idle(running)

    @cached_property
    def _programs(self) -> "Programs":
        from judge.sandbox.activity import Programs  # 12 ms, which a brisk dialogue is spared

        return Programs()

    def _pass_on(self, sender: _Side, receiver: _Side, ready: dict[int, int]) -> None:
        events = 0 if sender.from_stdout.closed else ready.get(sender.from_stdout.fileno(), 0)
        if events & select.POLLHUP or sender.connection.fileno() in ready:
            self.ended_first = self.ended_first or sender
        if events and not receiver.pending:
            receiver.pending = self._read_from(sender)
            if not receiver.pending:
                self.ended_first = self.ended_first or sender
                sender.from_stdout.close()
                receiver.to_stdin.close()
        if receiver.pending:
            receiver.deliver()
        if sender.connection.fileno() in ready:
            sender.collect()

    def _read_from(self, sender: _Side) -> bytes:
        data = sender.from_stdout.read(1 << 16) or b""
        if data:
            sender.bytes_written += len(data)
            self.transcript.add(sender.prefix, data)
        return data
