"""Makes the programs in plan.json, whichever protocol they speak, one ICPC validator.

plan.json has a `validator`, or else an `interactor`, a `checker` or `comparison`, or both. For a
judge that passes no arguments, `arguments` has them by the SHA-256 of the input.
`scores_rejections` asks for the score 0 with each rejection.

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
from typing import Any, NamedTuple

ACCEPTED, WRONG = 42, 43
TESTLIB_OK, TESTLIB_WRONG, TESTLIB_POINTS = 0, (1, 2), 7
CRASHED, ASSERTION_FAILED = 70, 71
HERE = os.path.dirname(os.path.abspath(__file__))

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
USAGE = r"(?im)^[ \t]*usage(?::| of )\s*(.*)"
COMMAND = r"(?:(?:python|pypy|java|node|ruby|php|mono|bash|sh)[\d.]* )?([^\s:]*)"
FILE_ROLES = (r"in(put|f)?|test", r"out(put)?|ouf", r"ans(wer)?|expected")
USED_REPORT = "See file to check exit message\n"


class JuryError(Exception):
    """A program failed, so there is no verdict."""


class Wrong(Exception):
    """A program rejected the output."""


class Score(NamedTuple):
    """A program's number, and what that is out of if the protocol says so."""

    value: float
    out_of: float | None = None


POINTS_INFO = Score(1, 1)
"""Stands for testlib's `quitpi`, which accepts an output, but has text in place of a score."""


class Program:
    """One of the programs in plan.json. `run` sets its exit `code` and its `message`."""

    def __init__(self, plan: dict[str, Any]) -> None:
        self.plan = plan
        self.protocol = plan.get("protocol", "testlib")
        self.variables = dict(plan.get("env", {}))

    def run(self, args: list[str], *, talks: bool = False, stdin: Any = None) -> None:
        process = subprocess.Popen(
            [word.replace("{here}", HERE) for word in self.plan["run"]] + args,
            env={**os.environ, **self.variables},
            stdin=stdin,
            stdout=None if talks else subprocess.PIPE,
            stderr=subprocess.PIPE,
            restore_signals=False,  # a solution that has gone must not kill its interactor
        )
        if talks:
            threading.Thread(target=hang_up_after, args=(process.pid,), daemon=True).start()
        printed, errors = process.communicate()
        self.code, self.printed = process.returncode, (printed or b"").decode(errors="replace")
        self.message = errors.decode(errors="replace") or self.printed

    def accepts_input(self, args: list[str]) -> bool:
        if self.protocol == "cms":  # leading NAME=value words are for the environment
            while args and re.match(r"[A-Z_]+=", args[0]):
                name, _, value = args.pop(0).partition("=")
                self.variables[name] = value
            args.insert(0, "/dev/stdin")
        self.run(args)
        sys.stderr.write(self.message)
        if self.is_usage_error():
            raise JuryError("the validator did not understand its arguments")
        if self.protocol != "icpc" and self.code not in (ASSERTION_FAILED, -signal.SIGABRT):
            self.check_no_crash()
        return self.code == (ACCEPTED if self.protocol == "icpc" else 0)

    def score(self, files: list[str], args: list[str], **options: Any) -> Score | None:
        """Runs a checker or an interactor. Gives its score, if any, or raises Wrong."""
        given, output, answer = files
        names, read_score = {
            "testlib": ([given, output, answer], self.testlib_score),
            "icpc": ([given, answer, os.getcwd() + "/"], self.icpc_score),
            "cms": ([given, answer, output], self.cms_score),
        }[self.protocol]
        self.run(names + args, **options)
        if self.protocol == "testlib" and args and self.message.endswith(USED_REPORT):
            self.read_report(args)
        with open("judgemessage.txt", "a", encoding="utf-8") as file:
            file.write(self.message)
        return read_score()

    def read_report(self, args: list[str]) -> None:
        """testlib.h takes one extra argument for a file in which to put its message."""
        reports = [name for name in os.listdir() if name in args and os.path.isfile(name)]
        if self.plan.get("uses_pc") or len(reports) != 1 or "-appes" in map(str.lower, args):
            raise JuryError("testlib.h took an argument for a report file, which hides the verdict")
        with open(reports[0], encoding="utf-8", errors="replace") as report:
            self.message = "points " * (self.code == TESTLIB_POINTS) + report.read()

    def testlib_score(self) -> Score | None:
        partly = re.search(r"^partially correct \(([0-9]{1,3})\)", self.message, re.M)
        if partly and self.code in (int(partly[1]) % 256, (int(partly[1]) + 50) % 256):
            return Score(int(partly[1]), 100)
        if self.code == TESTLIB_OK:
            return None
        points = re.search(r"^points[ \t]+(\S+)", self.message, re.M)
        if self.code == TESTLIB_POINTS and points:
            return POINTS_INFO if points[1].startswith("points_info=") else Score(number(points[1]))
        self.check_no_crash()
        if self.is_usage_error():
            raise JuryError("the program did not understand its arguments")
        raise Wrong if self.code in TESTLIB_WRONG else self.unknown_exit()

    def icpc_score(self) -> Score | None:
        texts = {}
        for name in filter(os.path.exists, ("score.txt", "score_multiplier.txt")):
            with open(name, encoding="utf-8", errors="replace") as file:
                texts[name] = file.read().strip()
            os.remove(name)
        if self.code != ACCEPTED:
            raise Wrong if self.code == WRONG else self.unknown_exit()
        if len(texts) > 1:
            raise JuryError("the program wrote both score.txt and score_multiplier.txt")
        if "score_multiplier.txt" in texts:
            return Score(number(texts["score_multiplier.txt"]), 1)
        return Score(number(texts["score.txt"])) if texts else None

    def cms_score(self) -> Score | None:
        if self.code != 0:
            raise self.unknown_exit()
        value = number(self.printed.partition("\n")[0].strip())
        if value == 0:
            raise Wrong
        return Score(value)

    def unknown_exit(self) -> JuryError:
        return JuryError(f"the program exited with {self.code}:\n{self.message}")

    def check_no_crash(self) -> None:
        reported = any(re.search(text, self.message, re.M) for text in self.plan.get("crash", ()))
        if self.code < 0 or self.code == CRASHED or (reported and self.code != TESTLIB_OK):
            raise JuryError(f"the program crashed:\n{self.message}")

    def is_usage_error(self) -> bool:
        """Whether the program exited with a verdict's code, but only to say how to call it."""
        text = self.message.strip()
        usage = re.search(USAGE, text)
        is_verdict = text.startswith(("wrong answer", "wrong output format"))
        if self.code not in TESTLIB_WRONG or is_verdict or not usage:
            return False
        line = usage[1].replace(HERE, ".")
        command = re.match(COMMAND, line)
        name = os.path.splitext(os.path.basename(command[1]))[0] if command else ""
        names_files = all(re.search(rf"(?i)(?<![a-z])({r})(?![a-z])", line) for r in FILE_ROLES)
        is_about_arguments = names_files or bool(re.search(r"(?m)^\S+: error: ", text))
        return name in self.plan.get("names", ()) or (usage.start() == 0 and is_about_arguments)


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


def number(text: str) -> float:
    if not re.fullmatch(NUMBER, text) or abs(float(text)) == float("inf"):
        raise JuryError(f"the score {text!r} is not a number")
    return float(text)


def fraction_of(score: Score | None, options: dict[str, str]) -> float:
    """The share of a test's points that a score earns."""
    if score is None or options.get("out_of") == "ignored":
        return 1.0
    if score is POINTS_INFO:
        raise JuryError("the program called `quitpi`, whose text is no score")
    stated = float(options.get("out_of", 0))
    # testlib's `_pc(n)` is a percentage, unless the test says what its scores are out of.
    most = (stated if score.out_of != 1 else 0) or score.out_of or 1
    if not 0 <= score.value <= most * (1 + 1e-9):
        raise JuryError(f"the score {score.value} is not from 0 to {most}")
    return 1.0 if score.value >= most * (1 - 1e-9) else score.value / most


def write_score(score: Score | None, options: dict[str, str]) -> None:
    """Passes on the score of an accepted output. Raises Wrong if it must be full, and is not."""
    wanted, name = options.get("score"), "score.txt"
    if wanted == "raw":
        if score is None or score.out_of:
            raise JuryError("the program gave no score")
        value = score.value
    elif wanted == "fraction":
        name, value = "score_multiplier.txt", fraction_of(score, options)
    elif wanted:
        value = fraction_of(score, options) * float(wanted)
    elif fraction_of(score, options) < 1:
        raise Wrong
    elif "full_score" in options:
        value = float(options["full_score"])
    else:
        return
    with open(name, "w") as file:
        print(value, file=file)


def planned_arguments(by_input: dict[str, list[str]], given: str) -> list[str]:
    """The test's arguments from plan.json. Later passes have other inputs, so the hash is kept."""
    if not os.path.exists("first_input.sha256"):
        with open(given, "rb") as test, open("first_input.sha256", "w") as file:
            file.write(hashlib.sha256(test.read()).hexdigest())
    with open("first_input.sha256") as file:
        digest = file.read()
    if digest not in by_input:
        raise JuryError("this test is not in plan.json; add it to the problem, and export again")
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
    score = None
    with open("output", "wb") as output:
        if "interactor" in plan:
            score = Program(plan["interactor"]).score(files, args, talks=True)
        else:
            shutil.copyfileobj(sys.stdin.buffer, output)
    if "interactor" in plan and os.path.exists("nextpass.in"):
        return
    if "checker" in plan:
        with open("output", "rb") as saved:
            score = Program(plan["checker"]).score(files, args, stdin=saved)
    elif "comparison" in plan and fraction_of(score, options) == 1:
        Program(plan["comparison"]).score(files, [])
    if not os.path.exists("nextpass.in"):
        write_score(score, options)


def judge(plan: dict[str, Any], given: str, answer: str, feedback: str, *extra: str) -> int:
    files = [os.path.abspath(path) for path in (given, os.path.join(feedback, "output"), answer)]
    os.chdir(feedback)
    by_input = plan.get("arguments")
    words = planned_arguments(by_input, files[0]) if by_input and not extra else list(extra)
    try:
        check(plan, files, words)
        return ACCEPTED
    except Wrong:
        if plan.get("scores_rejections"):
            write_score(Score(0), {"score": "raw"})
        return WRONG
    finally:
        os.remove("output")


def main() -> int | str:
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    with open(os.path.join(HERE, "plan.json")) as file:
        plan = json.load(file)
    try:
        if "validator" in plan:
            return ACCEPTED if Program(plan["validator"]).accepts_input(sys.argv[1:]) else WRONG
        return judge(plan, *sys.argv[1:])
    except JuryError as failure:
        return str(failure)


if __name__ == "__main__":
    sys.exit(main())
