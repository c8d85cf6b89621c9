"""Makes the programs in plan.json, whichever protocol they speak, act as one ICPC validator.

plan.json has a `validator`, or else an `interactor`, a `checker` or `comparison`, or both. For a
judge that passes no arguments, `arguments` has them by the SHA-256 of the input, or under `any` if
all tests have the same. With `escaped`, a validator's arguments have `%20` for a space, and so on.

An output validator's first arguments may say what becomes of a score. The rest, after an optional
`--`, go to the programs. Without `score`, an output that does not earn all of the score is wrong.

    score=fraction   the share that the output earns goes in score_multiplier.txt
    score=N          that share of N goes in score.txt
    score=raw        the program's own number goes in score.txt
    full_score=N     N goes in score.txt
    out_of=N         the program's number is out of N, and not out of 1
    out_of=ignored   the program's number means nothing
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from typing import Any
from urllib.parse import unquote

from judge.checkers.protocol_reader import (
    ICPC_OK,
    ICPC_WRONG,
    SCORE_FILES,
    Decision,
    JuryFailure,
    ProtocolReader,
    file_arguments,
)

HERE = os.path.dirname(os.path.abspath(__file__))


class Wrong(Exception):
    """A program rejected the output."""


class Program:
    """The program that has this role in plan.json."""

    def __init__(self, plan: dict[str, Any], role: str) -> None:
        self.entry = entry = plan[role]
        self.talks = role == "interactor"
        self.protocol = entry.get("protocol", "testlib")
        self.variables = dict(entry.get("env", {}))
        self.reader = ProtocolReader(
            self.protocol, os.path.join(HERE, role), entry.get("names", ()), entry.get("crash", ())
        )

    def run(self, args: list[str], stdin: Any = None) -> tuple[int, bytes, bytes]:
        """Runs the program, and gives its exit code, standard output and standard error."""
        process = subprocess.Popen(
            [word.replace("{here}", HERE) for word in self.entry["run"]] + args,
            env={**os.environ, **self.variables},
            stdin=stdin,
            stdout=None if self.talks else subprocess.PIPE,
            stderr=subprocess.PIPE,
            restore_signals=False,  # a solution that has gone must not kill its interactor
        )
        if self.talks:
            threading.Thread(target=hang_up_after, args=(process.pid,), daemon=True).start()
        stdout, stderr = process.communicate()
        return process.returncode, stdout or b"", stderr

    def accepts_input(self, args: list[str]) -> bool:
        if self.protocol == "cms":  # leading NAME=value words are for the environment
            while args and re.match(r"[A-Z_]+=", args[0]):
                name, _, value = args.pop(0).partition("=")
                self.variables[name] = value
            args.insert(0, "/dev/stdin")
        code, stdout, stderr = self.run(args)
        sys.stderr.buffer.write(stderr or stdout)
        return self.reader.is_valid(code, stdout, stderr)

    def decide(
        self, files: list[str], args: list[str], ignores_score: bool = False, stdin: Any = None
    ) -> Decision:
        """Runs a checker or an interactor. Raises Wrong if it rejects the output."""
        (given, output, answer), folder = files, os.getcwd()
        paths = file_arguments(self.protocol, given, output, answer, folder)
        code, stdout, stderr = self.run(paths + args, stdin)
        said, checked = stderr or stdout, "" if self.talks else output
        try:
            decision = self.reader.decision(
                code, stdout, stderr, folder, args, output=checked, ignores_score=ignores_score
            )
            if self.protocol == "testlib" and decision.message not in said:  # from a report file
                said = decision.message
        except JuryFailure:
            sys.stderr.buffer.write(said)
            raise
        finally:
            with open("judgemessage.txt", "ab") as file:
                file.write(said)
            for name in filter(os.path.exists, SCORE_FILES):
                os.remove(name)
        if not decision.accepted:
            raise Wrong
        return decision


def hang_up_after(pid: int) -> None:
    """Closes this copy of the pipe to the solution once the interactor has closed its own.

    A solution may read until the end of its input while the interactor waits for it. To close the
    copy at the start would let a rejected solution crash before the rejection is reported.
    """
    while True:
        time.sleep(0.05)
        try:
            open_files = [os.stat(entry.path) for entry in os.scandir(f"/proc/{pid}/fd")]
        except OSError:
            continue
        if open_files and not any(os.path.samestat(one, os.fstat(1)) for one in open_files):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            return


def share_of(decision: Decision, options: dict[str, str]) -> float:
    stated = options.get("out_of", "ignored")
    return decision.share(None if stated == "ignored" else float(stated))


def write_score(decision: Decision, options: dict[str, str]) -> None:
    """Passes on the score of an accepted output. Raises Wrong if it must be full, and is not."""
    wanted, name = options.get("score"), "score.txt"
    if wanted == "raw":
        if decision.score is None or decision.unit:
            raise JuryFailure("gave no score")
        value = decision.score
    elif wanted == "fraction":
        name, value = "score_multiplier.txt", share_of(decision, options)
    elif wanted:
        value = share_of(decision, options) * float(wanted)
    elif share_of(decision, options) < 1:
        raise Wrong
    elif "full_score" in options:
        value = float(options["full_score"])
    else:
        return
    with open(name, "w") as file:
        print(value, file=file)


def planned_arguments(by_input: dict[str, list[str]], given: str) -> list[str]:
    """The test's arguments from plan.json. Later passes have other inputs, so the hash is kept."""
    if "any" in by_input:
        return by_input["any"]
    if not os.path.exists("first_input.sha256"):
        with open(given, "rb") as test, open("first_input.sha256", "w") as file:
            file.write(hashlib.sha256(test.read()).hexdigest())
    with open("first_input.sha256") as file:
        digest = file.read()
    if digest not in by_input:
        sys.exit("this test is not in plan.json; add it to the problem, and export again")
    return by_input[digest]


def split_options(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The adapter's own arguments by name, and those for the programs."""
    options, rest = {}, list(words)
    while rest and rest[0].startswith(("score=", "full_score=", "out_of=")):
        name, _, value = rest.pop(0).partition("=")
        options[name] = value
    return options, rest[1:] if rest[:1] == ["--"] else rest


def check(plan: dict[str, Any], files: list[str], words: list[str]) -> None:
    """Judges one pass, in the feedback folder. Raises Wrong unless it is accepted."""
    options, args = split_options(words)
    decision, ignores_score = Decision(True), options.get("out_of") == "ignored"
    with open("output", "wb") as output:
        if "interactor" in plan:
            decision = Program(plan, "interactor").decide(files, args, ignores_score)
        else:
            shutil.copyfileobj(sys.stdin.buffer, output)
    if "interactor" in plan and os.path.exists("nextpass.in"):
        return
    if "checker" in plan:
        with open("output", "rb") as saved:
            decision = Program(plan, "checker").decide(files, args, ignores_score, saved)
    elif "comparison" in plan and share_of(decision, options) == 1:
        Program(plan, "comparison").decide(files, [plan["comparison"]["rule"]])
    if not os.path.exists("nextpass.in"):
        write_score(decision, options)


def judge(plan: dict[str, Any], given: str, answer: str, feedback: str, *extra: str) -> int:
    files = [os.path.abspath(path) for path in (given, os.path.join(feedback, "output"), answer)]
    os.chdir(feedback)
    by_input = plan.get("arguments")
    words = planned_arguments(by_input, files[0]) if by_input and not extra else list(extra)
    try:
        check(plan, files, words)
        return ICPC_OK
    except Wrong:
        return ICPC_WRONG
    finally:
        os.remove("output")


def main() -> int | str:
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    with open(os.path.join(HERE, "plan.json")) as file:
        plan = json.load(file)
    try:
        if "validator" in plan:
            args = [unquote(arg) if plan["escaped"] else arg for arg in sys.argv[1:]]
            return ICPC_OK if Program(plan, "validator").accepts_input(args) else ICPC_WRONG
        return judge(plan, *sys.argv[1:])
    except JuryFailure as failure:
        return f"\nthe program {failure}"


if __name__ == "__main__":
    sys.exit(main())
