"""The client's end of a Dask cluster: which workers there are, and getting files to them."""

import logging
import socket
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from judge.core.diagnostics import BadInput, JudgeError
from judge.core.limits import MIB
from judge.core.wording import quoted
from judge.engine.reuse import own_code
from judge.sandbox.command import Mode

CONNECT_SECONDS = 4
PART = 8 * MIB
DEFAULT_PORT = 8786

_LOGGERS = ("distributed", "distributed.client", "tornado.application")
"""What they have to say of a lost worker or scheduler, the judge says better."""


class Connection:
    def __init__(self, address: str) -> None:
        _knock(address)
        try:
            from distributed import Client
        except ImportError:
            fix = "install it with `pip install 'judge-harness[cluster]'`"
            raise BadInput("--cluster needs Dask, which is not installed", fix) from None
        for name in _LOGGERS:
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self.address = address
        self.seats: dict[str, int] = {}
        """How many jobs each usable worker does at a time."""
        self.unusable: dict[str, str] = {}
        """Why the others are not."""
        try:
            self.client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as problem:  # its TLS and its handshake fail in many ways
            fix = "check that a Dask scheduler is there, and any TLS settings"
            raise JudgeError(f"cannot connect to {address}: {problem}", fix) from None

    def close(self) -> None:
        with suppress(OSError):
            self.client.close(timeout=CONNECT_SECONDS)

    def survey(self) -> None:
        """Workers come and go."""
        from judge.engine.cluster import worker

        try:
            if self.client.status != "running":
                raise OSError
            threads = self.client.nthreads(callback_timeout=4 * CONNECT_SECONDS)
            new = [name for name in threads if name not in self.seats and name not in self.unusable]
            greetings = self.client.run(worker.greet, workers=new, on_error="return") if new else {}
        except Exception:  # whatever it is, there is no asking the scheduler anything
            raise JudgeError(f"lost the scheduler at {self.address}") from None
        self.seats = {name: seats for name, seats in self.seats.items() if name in threads}
        for name, greeting in greetings.items():
            if isinstance(greeting, ImportError):
                self.unusable[name] = "it has no judge installed"
            elif isinstance(greeting, Exception):
                continue  # it may have just gone, and is asked again if not
            elif greeting[0] != own_code():
                self.unusable[name] = "it has another version of the judge"
            else:
                self.seats[name] = min(threads[name], greeting[1])

    def send(self, name: str, mode: Mode, files: Iterable[bytes | Path]) -> None:
        """Small files go together, and large ones in parts. Fails if the worker is gone."""
        from judge.engine.cluster import worker

        def call(function: Any, *args: object) -> Any:
            return self.client.run(function, str(mode), *args, workers=[name])[name]

        bundle: list[bytes] = []
        for file in files:
            if isinstance(file, Path) and file.stat().st_size > PART:
                draft = None
                with file.open("rb") as stream:
                    for part in chain(iter(lambda: stream.read(PART), b""), [b""]):
                        draft = call(worker.receive_part, draft, part)
                continue
            bundle.append(file.read_bytes() if isinstance(file, Path) else file)
            if sum(map(len, bundle)) > PART:
                call(worker.receive, bundle)
                bundle = []
        if bundle:
            call(worker.receive, bundle)


def _knock(address: str) -> None:
    """Dask would keep trying for a while, and is slow to import."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port):
        fix = f"write it like tcp://scheduler:{DEFAULT_PORT}"
        raise BadInput(f"{quoted(address)} is not a scheduler's address", fix)
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as problem:
        cause = getattr(problem, "strerror", None) or problem
        fix = "start one with `dask scheduler`, or leave --cluster out"
        raise JudgeError(f"cannot reach a scheduler at {address}: {cause}", fix) from None
