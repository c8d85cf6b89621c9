"""Usage: compare.py MODE ignore-case|match-case INPUT OUTPUT ANSWER

A testlib checker for the comparisons that the ICPC default validator does not have.
"""

from __future__ import annotations

import sys


def parts(path: str, mode: str, ignore_case: bool) -> list[bytes]:
    with open(path, "rb") as file:
        data = file.read().lower() if ignore_case else file.read()
    if mode == "exact":
        return [data]
    if mode == "tokens":
        return data.split()
    lines = [line.rstrip() for line in data.rstrip().split(b"\n")]
    if mode == "white-diff":
        return [b" ".join(line.split()) for line in lines]
    return sorted(lines) if mode == "unordered-lines" else lines


if __name__ == "__main__":
    mode, case, _, *paths = sys.argv[1:6]
    output, answer = (parts(path, mode, case == "ignore-case") for path in paths)
    sys.exit(0 if output == answer else f"the output differs from the answer, compared by {mode}")
