"""Rows of problems and solutions, and running `judge evaluate` on them."""

import base64
import json
import pickle
import zlib

from tests.support import SUM

SUM_ROW = {
    "id": "sum",
    "tests": [{"input": "1 2\n", "output": "3\n"}, {"input": "2 2\n", "output": "4\n"}],
}
RIGHT = {"problem": "sum", "source": SUM}
WRONG = {"problem": "sum", "source": "print(3)"}
ARGS = ("evaluate", "p.jsonl", "s.jsonl", "-o", "r.jsonl")


def lines(rows):
    """A row that is a string is written as it is."""
    return "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows).encode()


def results(workspace):
    return list(map(json.loads, (workspace / "r.jsonl").read_bytes().splitlines()))


def verdicts(workspace):
    return [result["verdict"] for result in results(workspace)]


def evaluate(workspace, problems, solutions, *args):
    workspace.write({"p.jsonl": lines(problems), "s.jsonl": lines(solutions)})
    return workspace.judge(*ARGS, *args)


def packed(value, protocol=None):
    return base64.b64encode(zlib.compress(pickle.dumps(value, protocol))).decode()
