"""Every route runs a solution in the same way, whichever feature of a problem that takes.

In each problem the jury's solution answers `1 2` with 30, but only if the feature reaches it.
"""

import json
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

import judge
from tests.engine.cluster.dask_cluster import Cluster
from tests.web.serving import serving

pytestmark = pytest.mark.slow

TIMES = "import sys\nprint(sum(map(int, input().split())) * int({}))\n"
PACKAGE = {"problem.yaml": "problem_format_version: 2025-09\nlimits: {time_limit: 5}"}
INTERACTOR = """
    import sys
    print(open(sys.argv[1]).read(), end="", flush=True)
    print(int(input()) * 10, file=open(sys.argv[2], "w"))
"""
MANAGER = """
    import sys
    text, product = sys.stdin.read(), 1
    for reply, ask in (sys.argv[1:3], sys.argv[3:5]):
        with open(ask, "w") as asking, open(reply) as replying:
            print(text, file=asking, flush=True)
            product *= int(replying.read())
    print(product)
"""
STEPS = """\
import sys
if sys.argv[1] == "0":
    print(sum(map(int, input().split())), file=open(sys.argv[2], "w"))
else:
    print(int(open(sys.argv[2]).read()) * 10)
"""


@dataclass
class Feature:
    files: dict
    solution: str
    """The jury's, from the problem's folder."""
    language: str = "python"
    """What the browser is told. Any other route finds it in the spec."""
    upload: str = ""
    """A right solution for the browser, if not the jury's."""

    @property
    def is_package(self):
        return self.solution.startswith("submissions")

    @property
    def answer(self):
        return "problems/p/" + ("data" if self.is_package else "testdata") + "/secret/1.ans"

    @property
    def options(self):
        return f"problems/p/{self.solution}", "-p", "p"


FEATURES = {
    "arguments": Feature(
        PACKAGE
        | {
            "data/secret/test_group.yaml": "args: ['10']",
            "submissions/accepted/a.py": TIMES.format("(sys.argv[1:] or [1])[0]"),
        },
        "submissions/accepted/a.py",
    ),
    "data files": Feature(
        PACKAGE
        | {
            "data/secret/1.files/factor.txt": "10",
            "submissions/accepted/a.py": TIMES.format("open('factor.txt').read()"),
        },
        "submissions/accepted/a.py",
    ),
    "folder program": Feature(
        {
            "problem.yaml": "judge: 1\nreference: whole",
            "solutions/whole/factor.txt": "10",
            "solutions/whole/main.py": TIMES.format("open('factor.txt').read()"),
        },
        "solutions/whole",
        upload=TIMES.format(10),
    ),
    "language": Feature(
        {
            "problem.yaml": "judge: 1\nreference: a.py\nsolutions: {a.py: {language: optimised}}",
            "solutions/a.py": TIMES.format("1 if __debug__ else 10"),
        },
        "solutions/a.py",
        language="optimised",
    ),
    "named files": Feature(
        {
            "problem.yaml": "judge: 1\nreference: a.py\noutput_file: out.txt",
            "solutions/a.py": "import sys\nsys.stdout = open('out.txt', 'w')\n" + TIMES.format(10),
        },
        "solutions/a.py",
    ),
    "grader": Feature(
        {
            "problem.yaml": "judge: 1\nreference: a.py\ngraders: graders",
            "graders/python/grader.py": "factor = 10\nimport solution",
            "solutions/a.py": "import __main__\n" + TIMES.format("__main__.factor"),
        },
        "solutions/a.py",
    ),
    "constants": Feature(
        {
            "problem.yaml": "judge: 1\nreference: a.py\nconstants: {factor: 10}",
            "solutions/a.py": TIMES.format("{{factor}}"),
        },
        "solutions/a.py",
        upload=TIMES.format(10),
    ),
    "interactor": Feature(
        {
            "problem.yaml": "judge: 1\nreference: a.py\ninteractor: talk.py\nchecker: tokens",
            "talk.py": INTERACTOR,
            "solutions/a.py": TIMES.format(1),
        },
        "solutions/a.py",
    ),
}
SEVERAL_RUNS = {
    "processes": Feature(
        {
            "problem.yaml": "judge: 1\nreference: a.py\nchecker: tokens\n"
            "interactor: {program: talk.py, protocol: cms, num_processes: 2}",
            "talk.py": MANAGER,
            "solutions/a.py": "import sys\ntotal = sum(map(int, input().split()))\n"
            "print(10 if sys.argv[1:] == ['1'] else total)",
        },
        "solutions/a.py",
    ),
    "steps": Feature(
        {"problem.yaml": "judge: 1\nreference: a.py\ntwo_steps: true", "solutions/a.py": STEPS},
        "solutions/a.py",
    ),
}
"""Features that run a solution more than once on a test. They take fewer routes, to save time."""


@pytest.fixture(params=FEATURES)
def feature(request, workspace):
    feature = (FEATURES | SEVERAL_RUNS)[request.param]
    workspace.write({f"problems/p/{name}": text for name, text in feature.files.items()})
    workspace.write(
        {
            feature.answer.replace(".ans", ".in"): "1 2\n",
            feature.answer: "30\n",
            "judge.yaml": "languages: {optimised: {like: python, run: 'python3 -O {source}'}}",
            "wrong.py": "input()\nprint(-1)",
        }
    )
    return feature


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        cluster.add_workers(only={})
        yield cluster


def queued_verdicts(server, feature):
    sources = feature.upload or feature.files[feature.solution], "input()\nprint(-1)"
    posts = [server.post(text, problem="p", language=feature.language) for text in sources]
    return [server.result(json.loads(post.body)["id"])["verdict"] for post in posts]


def test_submit(workspace, feature):
    assert workspace.judge("submit", *feature.options).verdict == "AC"
    assert workspace.judge("submit", "wrong.py", "-p", "p").verdict == "WA"


@pytest.mark.parametrize("feature", ["language"], indirect=True)
def test_test(workspace, feature):
    chosen = ("test", *feature.options, "--only", "secret")
    assert workspace.judge(*chosen).verdict == "AC"
    assert workspace.judge(*chosen, "--language", "python").verdict == "WA"


@pytest.mark.parametrize(
    "feature", [name for name, one in FEATURES.items() if not one.is_package], indirect=True
)
def test_lock(workspace, feature):
    """A package has no lock. test_prepared.py has the reference answer tests such as its own."""
    (workspace / feature.answer).unlink()
    assert workspace.judge("lock").code == 0
    assert (workspace / feature.answer).read_text() == "30\n"
    verified = workspace.judge("verify", "--strict")
    assert (verified.code, verified.verdict) == (0, "AC")


def test_stress(workspace, feature):
    workspace.write({"gen.py": "import sys\nprint(sys.argv[1], 2)"})
    search = ("--gen", "gen.py {seed}", "--runs", 2, "--shrink-seconds", 0, "-j", 1)
    right = workspace.judge("stress", *feature.options, *search)
    assert right.code == 0, right.text
    wrong = workspace.judge("stress", "wrong.py", "-p", "p", *search)
    assert (wrong.verdict, wrong.report["stress"]["answer"]) == ("WA", "30\n")


@pytest.mark.parametrize("feature", ["steps"], indirect=True)
def test_stress_in_two_steps(workspace, feature):
    workspace.write({"gen.py": "print(2, 2)", "wrong.py": "print(-1)"})
    search = ("--gen", "gen.py {seed}", "--runs", 1, "--shrink-seconds", 0, "-j", 1)
    wrong = workspace.judge("stress", "wrong.py", "-p", "p", *search)
    assert (wrong.verdict, wrong.report["stress"]["answer"]) == ("WA", "40\n")


@pytest.mark.parametrize("feature", FEATURES | SEVERAL_RUNS, indirect=True)
def test_run(workspace, feature):
    """The user takes the interactor's place, so that nothing multiplies the sum."""
    done = workspace.run("run", *feature.options, feature.answer.replace(".ans", ".in"))
    assert (done.returncode, done.stdout) == (0, "3\n" if "talk.py" in feature.files else "30\n")


def test_the_api(workspace, feature, monkeypatch):
    monkeypatch.chdir(workspace.root)
    with judge.Judge(sandbox=workspace.sandbox) as open_judge:
        problem, sources = judge.load_problem("p"), (feature.options[0], "wrong.py")
        assert [open_judge.judge(problem, source).verdict for source in sources] == ["AC", "WA"]


def test_the_browsers_run_and_its_queue(workspace, feature):
    source = feature.upload or feature.files[feature.solution]
    fields = {"problem": "p", "language": feature.language, "input": "2 2"}
    with serving(workspace) as server:
        right = json.loads(server.post(source, "/api/runs", **fields).body)
        wrong = json.loads(server.post("input()\nprint(-1)", "/api/runs", **fields).body)
        queued = queued_verdicts(server, feature)
    assert [right["verdict"], wrong["verdict"]] == queued == ["AC", "WA"]
    assert 'expected "40"' in wrong["message"]


@pytest.mark.xdist_group("routes")
def test_the_cluster(workspace, feature, cluster):
    outcome = workspace.judge("submit", "wrong.py", *feature.options, "--cluster", cluster.address)
    assert [one["verdict"] for one in outcome.report["submissions"]] == ["WA", "AC"]


@pytest.mark.xdist_group("routes")
@pytest.mark.parametrize("feature", ["grader"], indirect=True)
def test_a_server_on_the_cluster(workspace, feature, cluster):
    with serving(workspace, "--cluster", cluster.address) as server:
        assert queued_verdicts(server, feature) == ["AC", "WA"]


@pytest.mark.xdist_group("routes")
def test_several_runs_on_a_server_on_the_cluster(workspace, cluster):
    for name, feature in SEVERAL_RUNS.items():
        files = feature.files | {"testdata/secret/1.in": "1 2\n", "testdata/secret/1.ans": "30\n"}
        workspace.write({f"problems/{name}/{path}": text for path, text in files.items()})
    with serving(workspace, "--cluster", cluster.address) as server:
        for name, feature in SEVERAL_RUNS.items():
            post = server.post(feature.files[feature.solution], problem=name, language="python")
            assert server.result(json.loads(post.body)["id"])["verdict"] == "AC", name
