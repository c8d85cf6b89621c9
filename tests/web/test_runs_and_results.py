"""Runs on one's own input, and what a result's page offers."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.support import SUM
from tests.web.serving import serving

pytestmark = pytest.mark.slow

VALIDATOR = """
    import sys
    line, most = input(), int(sys.argv[1])
    assert line == line.strip(), "blanks"
    if int(line.split()[0]) > most:
        sys.exit(f"outside 1..{most}")
"""
GROUPS = """
    validator: v.py
    reference: sum.py
    groups:
      sample: {validator_args: [20]}
      small: {points: 40, validator_args: [20]}
      large: {points: 60, validator_args: [36], requires: [small]}
"""
INTERACTOR = """
    import sys
    n = int(open(sys.argv[1]).read())
    print(n, flush=True)
    sys.exit(input() != str(n))
"""


def test_runs_and_groups_explain_themselves(workspace):
    tests = {"sample/1": ("1 2", "3"), "small/1": ("2 2", "4"), "large/1": ("30 1", "31")}
    workspace.problem(GROUPS, {"v.py": VALIDATOR}, tests)
    echo = {
        "problem.yaml": "judge: 1\ninteractor: i.py",
        "i.py": INTERACTOR,
        "testdata/a/1.in": "5",
    }
    workspace.write({f"problems/echo/{name}": text for name, text in echo.items()})
    with serving(workspace) as server:

        def run(source, given, **fields):
            return json.loads(server.post(source, "/api/runs", input=given, **fields).body)

        assert run(SUM, "30 1 \n\n")["verdict"] == "AC"
        assert "outside 1..36" in run(SUM, "37 1")["message"]
        chatty = "import sys\nprint(input())\nprint('debug', file=sys.stderr)"
        passed = run(chatty, "7", problem="echo")
        assert (passed["verdict"], passed["stderr"], passed["transcript"]) == (
            "AC",
            "debug",
            "< 7\n> 7",
        )
        refused = run(chatty, "seven", problem="echo")["error"]
        assert ("ValueError" in refused, "Traceback" in refused, "/" in refused) == (
            True,
            False,
            False,
        )

        result = server.judged("print(*[3] * (1 if input() == '1 2' else 9999))")
        page = " ".join(server.ask("/submissions/1").body.decode().split())
        assert result["group_details"]["large"]["blocked_by"] == ["small"]
        for text in ("0 of 40 points", "Wrong answer on small/1: line 1", "only if small passes"):
            assert text in page
        files = [
            server.ask(f"/submissions/1/failure/{part}").body
            for part in ("input", "answer", "output")
        ]
        assert files == [b"2 2\n", b"4\n", b"3 " * 9998 + b"3\n"]


def test_a_terminals_submission_has_its_picture_and_all_its_files(workspace):
    draw = "print('<svg xmlns=\"http://www.w3.org/2000/svg\"/>')"
    workspace.problem("visualizer: draw.py", {"draw.py": draw})
    workspace.write({"a.py": "import lib", "lib.py": "print(4)"}).judge(
        "submit", "a.py", "-p", "sum"
    )
    with serving(workspace) as server:
        assert server.get("/api/submissions/1")["failure"]["picture"].startswith("<svg")
        with zipfile.ZipFile(io.BytesIO(server.ask("/submissions/1/files").body)) as files:
            assert sorted(files.namelist()) == ["a.py", "lib.py"]

        with closing(sqlite3.connect(workspace / ".judge/history.db")) as history, history:
            columns = "submitted_at, problem, filename, source, status, verdict, result"
            for _ in range(3):
                history.execute(
                    f"INSERT INTO submissions ({columns}) SELECT {columns} FROM submissions"
                )
        for query, ids in {"before=7": [6, 5], "after=2": [4, 3], "after=7": [8]}.items():
            assert [s["id"] for s in server.get(f"/api/submissions?limit=2&{query}")] == ids
        page = server.ask("/submissions?limit=2&before=7").body.decode()
        assert ("after=6" in page, "before=5" in page) == (True, True)
