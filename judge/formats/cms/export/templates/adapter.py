#!/usr/bin/env python3
"""Makes a Python checker or interactor, whichever protocol it speaks, one that CMS can call.

CMS takes only one file, so the program's own are in PLAN, at the end. Contestants get a stock
message, and the program's own goes to the administrators.
"""

from __future__ import annotations

import hashlib
import os
import re
import runpy
import signal
import sys
import tempfile
import traceback
from typing import Any


def run(plan: dict[str, Any], folder: str, args: list[str]) -> int:
    """Runs the program in this process, and gives its exit code."""
    for name, content in plan["files"].items():
        os.makedirs(os.path.dirname(os.path.join(folder, name)), exist_ok=True)
        with open(os.path.join(folder, name), "wb") as file:
            file.write(content)
    main = os.path.join(folder, plan["main"])
    sys.path[:0] = [os.path.dirname(main), folder]
    for name in [name for name in sys.modules if name.partition(".")[0] == "judge"]:
        del sys.modules[name]
    sys.argv[1:] = args
    os.chdir(folder)
    try:
        runpy.run_path(main, run_name="__main__")
    except SystemExit as end:
        if not isinstance(end.code, (int, type(None))):
            print(end.code, file=sys.stderr)
            return 1
        return end.code or 0
    except BaseException:
        traceback.print_exc()
        return -1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


def read(path: str) -> str:
    if not os.path.exists(path):
        return ""
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read().strip()


def share(protocol: str, code: int, message: str, out_of: float | None) -> float | None:
    """The share of the test that the output earns, or None if the program failed."""
    number = None
    if protocol == "cms":
        number = float(read(".stdout").partition("\n")[0]) if code == 0 else None
        if not number:
            return number
    elif protocol == "icpc":
        if code != 42:
            return 0.0 if code == 43 else None
        if out_of and read("score_multiplier.txt"):
            return float(read("score_multiplier.txt"))
        number = float(read("score.txt")) if read("score.txt") else None
    elif percent := re.search(r"^partially correct \((\d+)\)", message, re.M):
        number = int(percent[1]) / (100 if out_of == 1 else 1)
    elif code == 7 and (points := re.search(r"^points\s+(\S+)", message, re.M)):
        number = float(points[1])
    elif code:
        return 0.0 if code in (1, 2) else None
    return 1.0 if number is None or out_of is None else number / out_of


def redirect(stream: int, path: str) -> None:
    opened = os.open(path, os.O_WRONLY | os.O_CREAT if stream else os.O_RDONLY, 0o600)
    os.dup2(opened, stream)
    os.close(opened)


def connect(plan: dict[str, Any], folder: str, given: str, paths: list[str]) -> list[str]:
    """Sets up the program's standard streams, and gives the arguments for its protocol."""
    redirect(2, os.path.join(folder, ".stderr"))
    if plan["role"] == "manager":
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        redirect(1, paths[1])  # in the order in which CMS opens the other ends
        redirect(0, paths[0])
        answer, output = os.devnull, os.path.join(folder, ".output")
    else:
        _, answer, output = paths
        redirect(1, os.path.join(folder, ".stdout"))
        redirect(0, output)
    # The old streams know a position in files that have been replaced.
    sys.stdin, sys.stdout = open(0, closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    orders = {"testlib": [output, answer], "icpc": [answer, folder + "/"], "cms": [answer, output]}
    return [given, *orders[plan["protocol"]]]


def judge(plan: dict[str, Any]) -> int:
    paths = [os.path.abspath(path) for path in sys.argv[1:]]
    given = os.path.abspath("input.txt") if plan["role"] == "manager" else paths[0]
    with open(given, "rb") as file:  # CMS does not say which test this is
        digest = hashlib.sha256(file.read()).hexdigest()
    args, out_of, needs_all = plan["by_input"].get(digest, plan["usual"])
    stdout, stderr = os.dup(1), os.dup(2)
    # All that a manager may write to in CMS's sandbox is /dev/shm.
    home = os.environ.get("TMPDIR", "/tmp")
    with tempfile.TemporaryDirectory(
        dir=home if os.access(home, os.W_OK) else "/dev/shm"
    ) as folder:
        code = run(plan, folder, connect(plan, folder, given, paths) + list(args))
        os.dup2(stderr, 2)
        message = read("judgemessage.txt") or read(".stderr")
        earned = share(plan["protocol"], code, read(".stderr"), out_of)
    if earned is None or not 0 <= earned <= 1 + 1e-9:
        print(f"the program exited with {code}, and the score {earned}: {message}", file=sys.stderr)
        return 1
    earned = 1.0 if earned >= 1 - 1e-9 else 0.0 if needs_all else earned
    stock = "success" if earned == 1 else "partial" if earned else "wrong"
    print(f"translate:{stock}", file=sys.stderr)
    if message:
        print("ADMIN_MESSAGE:", re.sub(r"[^ -~]", " ", message[:500]), file=sys.stderr)
    os.write(stdout, f"{earned!r}\n".encode())
    return 0
