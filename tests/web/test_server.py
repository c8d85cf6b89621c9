"""The local runner, over HTTP."""

import base64
import io
import json
import socket
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPException

import pytest

from tests.support import SUM, SUM_C, eventually
from tests.web.serving import TOKEN, serving

pytestmark = pytest.mark.slow

WAITS = "import time\ntime.sleep(4)"


def test_the_api_and_the_command_line_share_a_history(workspace):
    workspace.problem("reference: sum.py").write({"wrong.py": "print(4)"})
    from_command = workspace.judge("submit", "wrong.py", "-p", "sum").submission
    with serving(workspace) as server:
        assert from_command.items() <= server.get("/api/submissions/1").items()
        assert server.get("/api/submissions/1")["failure"]["output"] == "4"
        response = server.post()
        assert (response.status, json.loads(response.body)) == (202, {"id": 2})
        stream = server.ask("/api/submissions/2/events").body.decode().split("\n\n")
        assert stream[-2].startswith("event: done")
        assert any(event.startswith("event: test") for event in stream)
        assert server.result(2).keys() >= from_command.keys()
        assert server.judged("print(")["verdict"] == "CE"
        assert server.get("/api/problems")[0]["best"]["id"] == 2
        assert [s["id"] for s in server.get("/api/submissions?verdict=WA")] == [1]
        run = json.loads(server.post(SUM, "/api/runs", input="20 22").body)
        assert (run["verdict"], run["output"], run["expected"]) == ("AC", "42\n", "42\n")
        assert "served already" in workspace.run("serve", "--port", 0).stderr

    listed = workspace.judge("history").report["submissions"]
    assert [(s["id"], s["verdict"]) for s in listed] == [(3, "CE"), (2, "AC"), (1, "WA")]
    assert "wrong.py" in workspace.run("history", "--verdict", "wa").stdout
    assert 'expected "3", got "4"' in workspace.run("history", 1).stdout
    assert workspace.run("history", 2, "--source").stdout == SUM
    assert workspace.judge("history", 10**30).code == 2


def test_a_record_with_only_the_reports_keys_is_shown(workspace):
    workspace.problem().write({"wrong.py": "print(4)"}).judge("submit", "wrong.py", "-p", "sum")
    with closing(sqlite3.connect(workspace / ".judge/history.db")) as history, history:
        history.execute(
            "UPDATE submissions SET result = json_remove(result, '$.failure', '$.terms')"
        )
    assert 'expected "3", got "4"' in workspace.run("history", 1).stdout
    assert not workspace.judge("submit", "wrong.py", "-p", "sum", "--resume").test["cached"]
    with serving(workspace) as server:
        assert b"Wrong answer" in server.ask("/submissions/1").body


def test_strangers_and_nonsense_are_refused(workspace):
    workspace.problem("time_limit: 9").write({"problems/broken/problem.yaml": "judge: 7"})
    with serving(workspace, "--queue", 2) as server:
        signed_in = server.ask("//elsewhere.example/?token=secret", headers={})
        assert signed_in.headers["Location"] == "/elsewhere.example/"
        cookie = {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]}
        assert server.ask("/", headers=cookie).status == 200
        for headers, status in [
            ({}, 401),
            ({"Authorization": "Bearer wrong"}, 401),
            (TOKEN | {"Host": "rebound.example"}, 403),
            (TOKEN | {"Origin": "http://127.0.0.1:1"}, 403),
            (cookie | {"Origin": "null"}, 403),
            (cookie, 403),
            (TOKEN | {"Content-Length": str(2**40)}, 413),
        ]:
            assert server.ask("/api/submissions", "", headers).status == status, headers
        for fields, status in [
            ({"source": "#" * (2**20 + 1)}, 413),
            ({"source": 7}, 400),
            ({"source": "\ud800"}, 400),
            ({"filename": "../a.py"}, 400),
            ({"filename": "a.unknown"}, 400),
            ({"language": "unknown"}, 400),
            ({"problem": "../problems/sum"}, 404),
            ({"problem": "broken"}, 409),
        ]:
            response = server.post(**fields)
            assert (response.status, list(json.loads(response.body))) == (status, ["error"])
        for path in ("/api/submissions/1", "/api/submissions/" + "9" * 5000, "/submissions/x"):
            assert server.ask(path).status == 404
        assert [server.post(WAITS).status for _ in range(3)] == [202, 202, 429]


@pytest.mark.needs("c")
def test_nothing_outside_the_workspace_is_read(workspace):
    outside = workspace.root.parent / "secret.png"
    outside.write_text("7 7\n")
    outside.with_suffix(".h").write_text(SUM_C)
    workspace.problem(files={"own.png": "picture"})
    for link in (
        "problems/sum/linked.png",
        "problems/sum/statement.md",
        "testdata/sum/sample/1.in",
    ):
        (workspace / link).unlink(missing_ok=True)
        (workspace / link).symlink_to(outside)
    with serving(workspace) as server:
        assert server.ask("/problems/sum/files/own.png").body == b"picture"
        names = (
            "linked.png",
            "../../../secret.png",
            "..%2f..%2f..%2fsecret.png",
            outside,
            "%00.png",
        )
        for name in (*names, "statement.md", "solutions/sum.py"):
            assert server.ask(f"/problems/sum/files/{name}").status == 404
        assert server.ask("/static/..%2fguard.py").status == 404
        assert b"7 7" not in server.ask("/problems/sum").body
        assert server.judged()["failure"]["input"] == ""
        borrowed = f'#include "{"../" * 30}{outside.with_suffix(".h")}"\n'
        assert server.judged(borrowed, filename="a.c")["verdict"] == "CE"


def test_outputs_are_uploaded_as_a_zip(workspace):
    workspace.problem("output_only: true")
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("1.out", "3\n")
    with serving(workspace) as server:
        source = base64.b64encode(content.getvalue()).decode()
        assert server.judged(source, filename="a.zip", encoding="base64")["verdict"] == "AC"


def test_a_sample_whose_answer_is_not_stored_is_shown_once_it_is_made(workspace):
    workspace.run("new", "two-sum")
    for answer in (workspace / "testdata/two-sum/sample").glob("*.ans"):
        answer.unlink()
    (workspace / "testdata/two-sum/lock.json").unlink(missing_ok=True)
    (workspace / "testdata/two-sum/sample/01.in").write_text("2\n123 654\n")
    with serving(workspace) as server:
        eventually(lambda: b"777" in server.ask("/problems/two-sum").body)
        assert b"being generated" not in server.ask("/problems/two-sum").body


def test_an_archive_goes_by_its_own_name(workspace):
    workspace.problem()
    for name in ("sum.zip", "renamed.zip"):
        with zipfile.ZipFile(workspace / "problems" / name, "w") as archive:
            archive.writestr("sum/problem.yaml", "judge: 1")
            for file, text in (("1.in", "1 2"), ("1.ans", name)):
                archive.writestr(f"sum/testdata/a/{file}", text)
    with serving(workspace) as server:
        assert [p["id"] for p in server.get("/api/problems")] == ["renamed", "sum", "sum.zip"]
        assert server.judged("print('renamed.zip')", problem="renamed")["verdict"] == "AC"
        assert server.judged("print('sum.zip')", problem="sum.zip")["verdict"] == "AC"
        assert server.get("/api/problems")[1]["best"] is None


def test_another_address_needs_the_whole_sandbox(workspace):
    done = workspace.problem().run("serve", "--host", "0.0.0.0", "--sandbox", "portable")
    assert (done.returncode, "only loopback is served" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("module", "args", "extra"),
    [("starlette", ["serve"], "[web]"), ("distributed", ["verify", "--cluster"], "[cluster]")],
)
def test_a_missing_extra_is_named(workspace, module, args, extra):
    workspace.problem().write({f"hide/{module}.py": f"raise ModuleNotFoundError(name={module!r})"})
    with closing(socket.create_server(("127.0.0.1", 0))) as own:
        address = [f"127.0.0.1:{own.getsockname()[1]}"] * ("--cluster" in args)
        done = workspace.run(*args, *address, env={"PYTHONPATH": str(workspace / "hide")})
    assert (done.returncode, extra in done.stderr) == (2, True)


def test_a_killed_server_loses_no_submission_and_judges_none_twice(workspace):
    """A client whose post was cut off cannot know its fate, so it asks the next server."""
    workspace.problem()
    sources = {f"s{n}.py": f"print({3 + n % 2})" for n in range(200)}
    acknowledged = {}

    def post(server, name):
        try:
            response = server.post(sources[name], filename=name)
        except (OSError, HTTPException):
            return
        assert response.status == 202
        acknowledged[name] = json.loads(response.body)["id"]
        if len(acknowledged) >= 100 and server is first:
            server.process.kill()

    with serving(workspace) as first, ThreadPoolExecutor(8) as clients:
        list(clients.map(lambda name: post(first, name), sources))
    assert 100 <= len(acknowledged) < 200
    with serving(workspace) as second, ThreadPoolExecutor(8) as clients:
        stored = {s["source"]: s["id"] for s in second.get("/api/submissions?limit=1000")}
        assert acknowledged.items() <= stored.items()
        list(clients.map(lambda name: post(second, name), sources.keys() - stored.keys()))
        second.result(max((stored | acknowledged).values()))

    with closing(sqlite3.connect(workspace / ".judge/history.db")) as history:
        rows = history.execute("SELECT filename, status, verdict FROM submissions").fetchall()
    assert sorted(rows) == sorted((f"s{n}.py", "done", ["AC", "WA"][n % 2]) for n in range(200))


def test_sleeping_submissions_hold_up_nobody(workspace):
    with serving(workspace.problem("time_limit: 600s"), "-j", 1) as server:
        sleepers = [json.loads(server.post("import time\ntime.sleep(600)").body) for _ in range(2)]
        assert server.judged()["verdict"] == "AC"
        statuses = [server.get(f"/api/submissions/{one['id']}")["status"] for one in sleepers]
        assert statuses == ["running"] * 2


def test_the_cache_can_be_emptied_while_the_server_is_idle(workspace, empty_cache):
    empty_cache()
    with serving(workspace.problem("checker: check.py", {"check.py": ""})) as server:
        assert server.judged()["verdict"] == "AC"
        assert workspace.run("clean").returncode == 0
        assert server.judged()["verdict"] == "AC"


@pytest.mark.parametrize("limit", ["-Sn 200", "-n 300"])
def test_more_connections_than_the_limit_on_open_files(workspace, limit):
    """A soft limit is raised. Under a hard one, idle connections make way."""
    prefix = ["sh", "-c", f'ulimit {limit}; exec "$@"', "sh"]
    with serving(workspace.problem(), prefix=prefix) as server, ExitStack() as stack:
        for _ in range(320):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        assert server.judged()["verdict"] == "AC"
