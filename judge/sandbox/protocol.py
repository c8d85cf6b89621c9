"""How the judge talks to a supervisor, which is the C launcher or its portable stand-in.

The supervisor first writes one line: the kernel's Landlock version, and 1 if it has seccomp.
It then answers each request on its standard input with one reply on its standard output.

A request is a 32-bit length, then fields of a tag letter, a value and a NUL. A reply is `REPLY`,
then four strings whose lengths end it: the supervisor's own failure, if any; where to read a
long standard output; how standard output begins; how standard error begins and ends.
"""

import os
import struct
from typing import BinaryIO

from judge.core.diagnostics import JudgeError
from judge.core.run import MOST_TASKS, Output, Run, Stop
from judge.sandbox.command import Command, Protections

EXCERPT = 16384
LENGTH = struct.Struct("=I")
REPLY = struct.Struct("=12q")
"""Wait status, `Stop`, CPU, wall and queued microseconds, peak KiB, two sizes, four lengths."""

_STOPS = list(Stop)


def encode_command(command: Command, protections: Protections, scratch: str) -> bytes:
    fields = [
        *("a" + argument for argument in command.argv),
        *("e" + variable for variable in (f"HOME={scratch}", f"TMPDIR={scratch}", *command.env)),
        *("r" + path for path in command.readable),
        *("w" + path for path in (scratch, os.devnull, *command.writable)),
        *([f"w{command.cwd}", f"d{command.cwd}"] if command.cwd else [f"d{scratch}"]),
        f"C{command.cpu_time * 1e6:.0f}",
        f"W{command.wall_time * 1e6:.0f}",
        f"M{command.memory}",
        f"K{command.memory}",
        f"O{command.output}",
        f"T{MOST_TASKS}",
        f"F{command.may_fork:d}",
        f"L{protections.landlock}",
        f"S{protections.seccomp:d}",
        "",
    ]
    return os.fsencode("\0".join(fields))


def encode_request(command: bytes, stdin: str | None) -> bytes:
    fields = command if stdin is None else b"%bi%b\0" % (command, os.fsencode(stdin))
    return LENGTH.pack(len(fields)) + fields


def read_request(stream: BinaryIO) -> dict[str, list[str]] | None:
    """The values by tag, or None at end of file."""
    header = stream.read(LENGTH.size)
    if not header:
        return None
    request: dict[str, list[str]] = {}
    for field in os.fsdecode(stream.read(*LENGTH.unpack(header))).split("\0")[:-1]:
        request.setdefault(field[0], []).append(field[1:])
    return request


def read_reply(stream: BinaryIO) -> Run:
    header = stream.read(REPLY.size)
    if len(header) < REPLY.size:
        raise JudgeError("the sandbox's supervisor ended unexpectedly")
    status, stop, cpu, wall, queued, peak, out, err, failure, path, head, ends = REPLY.unpack(
        header
    )
    if failure:
        reason = stream.read(failure).decode(errors="replace")
        raise JudgeError(f"the sandbox {reason}")
    location = os.fsdecode(stream.read(path)) if path else ""
    return Run(
        os.waitstatus_to_exitcode(status),
        _STOPS[stop],
        cpu / 1e6,
        wall / 1e6,
        queued / 1e6,
        peak * 1024,
        Output(out, stream.read(head), location),
        err,
        stream.read(ends),
    )
