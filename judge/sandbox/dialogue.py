"""Two programs that talk to each other, through the judge.

Because the judge passes every byte on, it knows who finished first before the other side sees an
end of file, can spare both a broken pipe, and has a transcript.
"""

import os
import select
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import JudgeError
from judge.core.run import Output, Run, Stop
from judge.core.wording import beginning
from judge.sandbox.command import Command
from judge.sandbox.runner import Runner

TICK_MS = 50
PAUSE = 0.01
"""Shorter silences are the cost of passing messages on, and do not count against a wall limit."""
KEPT_PIECES, KEPT_BYTES, KEPT_LINES = 64, 2048, 10


class Dialogue(Struct, frozen=True):
    solution: Run
    interactor: Run
    solution_ended_first: bool
    silence: float
    """How long neither said anything, while the solution ran."""
    transcript: str


class _Side:
    """One program, and the bytes that are on their way to it."""

    def __init__(self, runner: Runner, command: Command, mark: str, stack: ExitStack) -> None:
        self.runner = runner
        self.mark = mark
        self.said = 0
        self.inbox = b""
        self.result: Run | JudgeError | None = None
        stdin, ear = os.pipe()
        mouth, stdout = os.pipe()
        self.ear = stack.enter_context(open(ear, "wb", buffering=0))  # noqa: SIM115
        self.mouth = stack.enter_context(open(mouth, "rb", buffering=0))  # noqa: SIM115
        os.set_blocking(ear, False)
        try:
            runner.start(command, stdin, stdout)
        finally:
            os.close(stdin)
            os.close(stdout)

    def deliver(self) -> None:
        """What a program will not read any more is dropped."""
        try:
            self.inbox = self.inbox[self.ear.write(self.inbox) or 0 :]
        except BrokenPipeError:
            self.inbox = b""

    def collect(self) -> None:
        try:
            self.result = self.runner.finish()
        except JudgeError as failure:
            self.result = failure


class _Transcript:
    """How the talk began and how it ended, in bounded memory."""

    def __init__(self) -> None:
        self._first: list[tuple[str, bytes]] = []
        self._last: deque[tuple[str, bytes]] = deque(maxlen=KEPT_PIECES)
        self._is_whole = True

    def add(self, mark: str, data: bytes) -> None:
        if len(data) > KEPT_BYTES or len(self._last) == KEPT_PIECES:
            self._is_whole = False
        if len(self._first) < KEPT_PIECES:
            self._first.append((mark, data[:KEPT_BYTES]))
        self._last.append((mark, data[-KEPT_BYTES:]))

    def text(self) -> str:
        first, last = _lines(self._first), _lines(list(self._last))
        if self._is_whole and len(first) <= 2 * KEPT_LINES:
            return "\n".join(first)
        return "\n".join([*first[:KEPT_LINES], "...", *last[-KEPT_LINES:]])


def _lines(pieces: list[tuple[str, bytes]]) -> list[str]:
    turns: list[tuple[str, bytes]] = []
    for mark, data in pieces:
        turns.append((mark, turns.pop()[1] + data if turns and turns[-1][0] == mark else data))
    return [
        f"{mark} {beginning(line, 1, 80)}" for mark, data in turns for line in data.splitlines()
    ]


def converse(
    runner: Runner, solution: Command, interactor: Command, has_rejected: Callable[[Run], bool]
) -> Dialogue:
    """The solution's wall limit counts only silence. It is ended early once the interactor
    `has_rejected` it. The caller holds the runner's machine_lock."""
    longest = solution.wall_time + interactor.wall_time
    with ExitStack() as stack:
        left, right = runner.pair()
        ours = _Side(left, replace(solution, wall_time=longest), ">", stack)
        theirs = _Side(
            right, replace(interactor, wall_time=longest + solution.wall_time), "<", stack
        )
        relay = _Relay(ours, theirs)
        while ours.result is None or theirs.result is None:
            relay.step()
            verdict = theirs.result
            is_lost = isinstance(verdict, JudgeError) or (
                verdict is not None and has_rejected(verdict)
            )
            is_over = relay.silence > solution.wall_time or ours.said > solution.output
            if ours.result is None and (is_over or (is_lost and relay.first is theirs)):
                left.end_run()
        relay.drain()
    if isinstance(ours.result, JudgeError):
        raise ours.result
    if isinstance(theirs.result, JudgeError):
        raise theirs.result
    run = replace(ours.result, stdout=Output(ours.said, b""))
    if ours.said > solution.output and run.stopped_by is Stop.WALL:
        run = replace(run, stopped_by=Stop.OUTPUT)
    return Dialogue(run, theirs.result, relay.first is ours, relay.silence, relay.transcript.text())


class _Relay:
    def __init__(self, solution: _Side, interactor: _Side) -> None:
        self.first: _Side | None = None
        self.silence = 0.0
        self.transcript = _Transcript()
        self._solution = solution
        self._directions = ((solution, interactor), (interactor, solution))

    def step(self) -> None:
        """Waits for something to happen, and deals with it. A side is not listened to while its
        last words are still on their way, which bounds the memory."""
        poller = select.poll()
        for speaker, listener in self._directions:
            if listener.inbox:
                poller.register(listener.ear, select.POLLOUT)
            if not speaker.mouth.closed and not (listener.inbox and self.first):
                poller.register(speaker.mouth, 0 if listener.inbox else select.POLLIN)
            if speaker.result is None:
                poller.register(speaker.runner, select.POLLIN)
        before = time.monotonic()
        ready = dict(poller.poll(TICK_MS))
        waited = time.monotonic() - before
        if waited > PAUSE and self._solution.result is None:
            self.silence += waited
        for speaker, listener in self._directions:
            self._pass_on(speaker, listener, ready)

    def drain(self) -> None:
        """Takes down last words that nobody was left to hear."""
        for speaker, _ in self._directions:
            with suppress(ValueError):  # it is closed already
                os.set_blocking(speaker.mouth.fileno(), False)
                self._hear(speaker)

    def _pass_on(self, speaker: _Side, listener: _Side, ready: dict[int, int]) -> None:
        events = 0 if speaker.mouth.closed else ready.get(speaker.mouth.fileno(), 0)
        if events & select.POLLHUP or speaker.runner.fileno() in ready:
            self.first = self.first or speaker
        if events and not listener.inbox:
            listener.inbox = self._hear(speaker)
            if not listener.inbox:
                self.first = self.first or speaker
                speaker.mouth.close()
                listener.ear.close()
        if listener.inbox:
            listener.deliver()
        if speaker.runner.fileno() in ready:
            speaker.collect()

    def _hear(self, speaker: _Side) -> bytes:
        data = speaker.mouth.read(1 << 16) or b""
        if data:
            speaker.said += len(data)
            self.transcript.add(speaker.mark, data)
        return data
