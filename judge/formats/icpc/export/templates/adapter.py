"""Makes the programs in plan.json, whichever protocol they speak, one ICPC validator.

An output validator's first extra argument may say what becomes of a partial score: with
`score=fraction` it goes in score_multiplier.txt, and with `score=N` that share of N goes in
score.txt. Otherwise an output that does not earn all of the score is wrong.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from typing import Any

ACCEPTED, WRONG, BROKEN = 42, 43, 1
HERE = os.path.dirname(os.path.abspath(__file__))


def run(program: dict[str, Any], args: list[str], **options: Any) -> tuple[int, str]:
    command = [word.replace("{here}", HERE) for word in program["run"]]
    done = subprocess.run(
        command + args,
        env={**os.environ, **program["env"]},
        stderr=subprocess.PIPE,
        restore_signals=False,  # a solution that has gone must not kill its interactor
        **options,
    )
    return done.returncode, done.stderr.decode(errors="replace")


def validate(program: dict[str, Any], args: list[str]) -> int:
    code, message = run(program, args)
    sys.stderr.write(message)
    return ACCEPTED if code == (0 if program["protocol"] == "testlib" else ACCEPTED) else WRONG


def ask(program: dict[str, Any], files: list[str], args: list[str], **options: Any) -> float | None:
    """The fraction that the output earns, or None if it is wrong."""
    given, output, answer = files
    is_testlib = program["protocol"] == "testlib"
    names = [given, output, answer] if is_testlib else [given, answer, os.getcwd() + os.sep]
    code, message = run(program, names + args, **options)
    with open("judgemessage.txt", "a", encoding="utf-8") as file:
        file.write(message)
    if is_testlib and (percent := re.search(r"^partially correct \((\d+)\)", message, re.M)):
        return int(percent[1]) / 100
    crashed = is_testlib and any(re.search(p, message, re.M) for p in program.get("crash", ()))
    if code in ((1, 2) if is_testlib else (WRONG,)) and not crashed:
        return None
    if is_testlib and code == 7 and (points := re.search(r"^points\s+(\S+)", message, re.M)):
        return float(points[1])
    if code != (0 if is_testlib else ACCEPTED):
        sys.stderr.write(message)
        sys.exit(BROKEN)
    for name in filter(os.path.exists, ("score.txt", "score_multiplier.txt")):
        with open(name) as file:
            fraction = float(file.read())
        os.remove(name)
        return fraction
    return 1.0


def judge(plan: dict[str, Any], given: str, answer: str, feedback: str, *extra: str) -> int:
    files = [os.path.abspath(path) for path in (given, os.path.join(feedback, "output"), answer)]
    os.chdir(feedback)
    args = list(extra)
    scoring = args.pop(0)[len("score=") :] if args and args[0].startswith("score=") else None
    fraction: float | None = 1.0
    with open("output", "wb") as output:
        if "interactor" in plan:
            fraction = ask(plan["interactor"], files, args)
        else:
            shutil.copyfileobj(sys.stdin.buffer, output)
    goes_on = "interactor" in plan and os.path.exists("nextpass.in")
    if "checker" in plan and fraction == 1 and not goes_on:
        with open("output", "rb") as saved:
            fraction = ask(plan["checker"], files, args, stdin=saved, stdout=subprocess.DEVNULL)
    os.remove("output")

    if fraction is None or (fraction < 1 and scoring is None):
        return WRONG
    if scoring and not os.path.exists("nextpass.in"):
        is_fraction = scoring == "fraction"
        with open("score_multiplier.txt" if is_fraction else "score.txt", "w") as file:
            print(fraction if is_fraction else fraction * float(scoring), file=file)
    return ACCEPTED


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    with open(os.path.join(HERE, "plan.json")) as file:
        plan = json.load(file)
    if "validator" in plan:
        return validate(plan["validator"], sys.argv[1:])
    return judge(plan, *sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
