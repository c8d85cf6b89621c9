"""A workspace to test in, and the real `judge` command to run there."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from textwrap import dedent

from tests.forking import ForkedJudge, run_forked

ROOT = Path(__file__).parents[1]
JUDGE = [sys.executable, "-m", "judge"]

SUM = "print(sum(map(int, input().split())))\n"
SUM_C = """#include <stdio.h>
int main(void) { int a, b; if (scanf("%d %d", &a, &b) == 2) printf("%d\\n", a + b); }
"""


@dataclass
class Outcome:
    code: int
    text: str
    report: dict

    @property
    def submission(self):
        assert len(self.report["submissions"]) == 1, self.text
        return self.report["submissions"][0]

    @property
    def verdict(self):
        return self.submission["verdict"]

    @property
    def test(self):
        return self.submission["tests"][0]

    @property
    def verdicts(self):
        return {test["name"]: test["verdict"] for test in self.submission["tests"]}

    def of(self, name):
        (found,) = [s for s in self.report["submissions"] if s["source"].endswith("/" + name)]
        return found

    def messages(self, level):
        return [d["message"] for d in self.report["diagnostics"] if d["level"] == level]

    @property
    def errors(self):
        return "\n".join(self.messages("error"))

    @property
    def warnings(self):
        return "\n".join(self.messages("warning"))


class Workspace:
    def __init__(self, root, sandbox):
        self.root = root
        self.sandbox = sandbox
        root.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return self.root / name

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return self

    def edit(self, name, old, new):
        """Changes a file and puts its times back, so that only its content tells."""
        path = self.root / name
        before = path.stat()
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def problem(self, spec="", files=None, tests=None):
        """The problem `sum`, with a right solution. `tests` maps names to inputs and answers."""
        self.write({"problems/sum/problem.yaml": "judge: 1\n" + dedent(spec)})
        self.write({"problems/sum/solutions/sum.py": SUM})
        self.write({f"problems/sum/{name}": text for name, text in (files or {}).items()})
        for name, (given, answer) in (
            {"sample/1": ("1 2", "3")} if tests is None else tests
        ).items():
            self.write({f"testdata/sum/{name}.in": f"{given}\n"})
            if answer is not None:
                self.write({f"testdata/sum/{name}.ans": f"{answer}\n"})
        return self

    def git(self, *args, check=True):
        config = ("user.name=judge", "user.email=judge@example.org", "protocol.file.allow=always")
        command = ["git", *(word for one in config for word in ("-c", one)), *map(str, args)]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=check)
        return done.stdout.strip()

    def commit(self):
        if not (self / ".git").exists():
            self.write({".gitignore": "gen-*\n.judge/\n"}).git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-m", "work")
        return self

    def files(self):
        """The content of every file, to see that a command has changed none."""
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def command(self, *args):
        takes_sandbox = (
            args[0]
            not in (
                "bundle",
                "accounts",
                "standings",
                "add",
                "clean",
                "listen",
                "history",
                "schema",
            )
            and "--sandbox" not in args
        )
        return [*JUDGE, *map(str, args), *(["--sandbox", self.sandbox] if takes_sandbox else [])]

    def run(self, *args, env=None, cwd=".", prefix=()):
        if not (env or prefix):
            return run_forked(self.command(*args)[len(JUDGE) :], self.root / cwd, timeout=240)
        return subprocess.run(
            [*prefix, *self.command(*args)],
            cwd=self.root / cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=240,
        )

    def judge(self, *args, **options):
        done = self.run(*args, "--json", "-", **options)
        assert done.stdout, done.stderr
        # The kit and the guards run as part of the jury's programs, whose tracebacks are shown.
        own_crash = rf'File "{re.escape(str(ROOT))}/judge/(?!kit\.py|languages/jury/)'
        assert not re.search(own_crash, done.stderr), done.stderr
        outcome = Outcome(done.returncode, done.stderr, json.loads(done.stdout))
        assert outcome.report["ok"] == (outcome.code == 0)
        return outcome

    def attempt(self, name, source, *args, given="1 2\n", answer="3\n", **options):
        """Judges one source on one loose test."""
        self.write({name: source, "1.in": given, "1.ans": answer})
        return self.judge("test", name, *args, **options)


def zipped(files):
    """The bytes of a zip file with these contents, by name."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def chromium():
    """The headless shell comes first, because it takes a third of the time."""
    names = ("chromium-headless-shell", "google-chrome", "chromium", "chromium-browser")
    return next(filter(None, map(shutil.which, names)), None)


def firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


def nginx():
    return shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


def eventually(condition, seconds=60):
    """Waits for something that must happen. The bound only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)
    return result


@contextmanager
def running(workspace, *args, env=None, prefix=()):
    """A command that goes on until it is stopped. Its process has `log()`, for its output."""
    with tempfile.NamedTemporaryFile() as file:
        command, env = workspace.command(*args), os.environ | (env or {})
        if prefix:
            process = subprocess.Popen(
                [*prefix, *command], cwd=workspace.root, env=env, stdout=file, stderr=file
            )
        else:
            process = ForkedJudge(command[len(JUDGE) :], workspace.root, env, file.name, file.name)
        process.log = Path(file.name).read_text
        try:
            yield process
        finally:
            process.terminate()
            process.wait(60)


def port_of(process):
    found = eventually(lambda: re.search(r"127\.0\.0\.1:(\d+)", process.log()) or process.poll())
    assert process.returncode is None, process.log()
    return int(found[1])


def request(port, method, path, body=None, headers=None):
    """Gives the response, with its `body` read."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(
            method, path, body, {"Content-Type": "application/json", **(headers or {})}
        )
        response = connection.getresponse()
        response.body = response.read()
        return response
