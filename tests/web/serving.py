"""A real `judge serve` to test against."""

import json
from contextlib import contextmanager

from tests.support import SUM, eventually, port_of, request, running

TOKEN = {"Authorization": "Bearer secret"}


class Server:
    def __init__(self, process):
        self.process, self.port = process, port_of(process)

    def ask(self, path, body=None, headers=TOKEN):
        return request(self.port, "GET" if body is None else "POST", path, body, headers)

    def get(self, path):
        response = self.ask(path)
        assert response.status == 200, response.body
        return json.loads(response.body)

    def post(self, source=SUM, to="/api/submissions", headers=TOKEN, **fields):
        return self.ask(
            to, {"problem": "sum", "filename": "a.py", "source": source} | fields, headers
        )

    def judged(self, source=SUM, **fields):
        response = self.post(source, **fields)
        assert response.status == 202, response.body
        return self.result(json.loads(response.body)["id"])

    def result(self, id):
        eventually(lambda: self.get(f"/api/submissions/{id}")["status"] == "done", 120)
        return self.get(f"/api/submissions/{id}")


@contextmanager
def serving(workspace, *args, prefix=()):
    env = {"JUDGE_TOKEN": "secret"}
    with running(workspace, "serve", "--port", 0, *args, env=env, prefix=prefix) as process:
        yield Server(process)
        assert "Traceback" not in process.log()
