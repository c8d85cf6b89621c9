"""Polygon packages. The jury's programs here imitate testlib's exits and messages."""

import re

import pytest

from tests.support import SUM

pytestmark = pytest.mark.slow

CHECKS = """
    import sys
    output, answer = (open(path).read().split() for path in sys.argv[2:4])
    if output[:1] == ["pc"]:
        print(f"partially correct ({output[1]}) so-so", file=sys.stderr)
        sys.exit(int(output[1]))
    if output[:1] == ["points"]:
        print(*output, file=sys.stderr)
        sys.exit(7)
    sys.exit(output != answer)
"""
FILES = {
    "files/check.py": CHECKS,
    "files/gen.py": "import sys; print(*sys.argv[1:])",
    "files/many.py": "for name in '34': open(name, 'w').write(name + ' 1')",
    "files/val.py": "import sys; exit(b'\\r' in sys.stdin.buffer.read() or '9' in sys.argv)",
    "solutions/sum.py": SUM,
    "tests/01": b"1 2\r\n",
}
SAMPLE = '<test method="manual" sample="true" %s/>'


def source(path):
    return f'<source path="{path}" type="{"python.3" if path.endswith(".py") else "cpp.g++17"}"/>'


def package(workspace, tests=SAMPLE % "", groups="", judging="", assets="", files=None, tags=None):
    files = FILES | (files or {})
    checker = next(name for name in reversed(files) if name.startswith("files/check."))
    solutions = "".join(
        f'<solution tag="{tag}">{source("solutions/" + name)}</solution>'
        for name, tag in {"sum.py": "main", **(tags or {})}.items()
    )
    files["problem.xml"] = f"""<problem short-name="sum">
        <names><name language="english" value="Sum"/></names>
        <judging input-file="" output-file="" {judging}><testset name="tests">
          <time-limit>1500</time-limit><memory-limit>134217728</memory-limit>
          <input-path-pattern>tests/%02d</input-path-pattern>
          <answer-path-pattern>tests/%02d.a</answer-path-pattern>
          <tests>{tests}</tests><groups>{groups}</groups>
        </testset></judging>
        <files><executables>
          <executable>{source("files/gen.py")}</executable>
          <executable>{source("files/many.py")}</executable>
        </executables></files>
        <assets><checker type="testlib">{source(checker)}</checker>{assets}
          <validators><validator>{source("files/val.py")}</validator></validators>
          <solutions>{solutions}</solutions></assets></problem>"""
    return workspace.write({f"pkg/{name}": text for name, text in files.items()})


def test_a_standard_package_has_its_tests_generated(workspace):
    tests = SAMPLE % "" + '<test method="generated" cmd="gen 2 2"/>'
    tests += "".join(f'<test method="generated" cmd="many" from-file="{n}"/>' for n in "34")
    files = {"solutions/four.py": "print(4)", "solutions/never.py": "("}
    package(
        workspace, tests, files=files, tags={"four.py": "wrong-answer", "never.py": "do-not-run"}
    )
    before = sorted(workspace.root.rglob("*"))
    outcome = workspace.judge("verify", "pkg", "--strict")
    assert (outcome.code, len(outcome.report["submissions"])) == (0, 2)
    assert [test["verdict"] for test in outcome.of("four.py")["tests"]] == ["WA", "AC", "AC", "WA"]
    assert (outcome.of("sum.py")["time_limit_ms"], outcome.of("sum.py")["memory_limit_kib"]) == (
        1500,
        131072,
    )
    failed = workspace.run("test", "pkg/solutions/four.py", "--only", "tests/04").stdout
    assert re.search(r"input +expected +output\s+4 1 +5 +4\n", failed), failed
    assert workspace.judge("test", "pkg/solutions/sum.py").verdicts == {"tests/01": "AC"}
    assert sorted(workspace.root.rglob("*")) == before


def test_a_generator_that_writes_many_files_runs_once(workspace):
    many = "import os\nn = os.urandom(8).hex()\nfor name in '12': open(name, 'w').write(n)"
    tests = "".join(f'<test method="generated" cmd="many" from-file="{n}"/>' for n in "12")
    files = {
        "files/many.py": many,
        "solutions/sum.py": "print(0)",
        "solutions/echo.py": "print(input())",
    }
    (package(workspace, tests, files=files, tags={"echo.py": "rejected"}) / "pkg/tests/01").unlink()
    workspace.write({"pkg/files/check.py": "import sys; exit(open(sys.argv[2]).read())"})
    first, second = workspace.judge("verify", "pkg").of("echo.py")["tests"]
    assert len(first["message"]) == 16
    assert first["message"] == second["message"]


def test_tags(workspace):
    tags = {"a.py": "rejected", "b.py": "time-limit-exceeded-or-accepted", "c.py": "wrong-answer"}
    files = {"solutions/a.py": "1 / 0", "solutions/b.py": SUM, "solutions/c.py": "1 / 0"}
    outcome = package(workspace, files=files, tags=tags).judge("verify", "pkg")
    assert [outcome.of(name)["as_expected"] for name in tags] == [True, True, False]


def scored(workspace):
    tests = SAMPLE % 'group="0"' + "".join(
        f'<test method="generated" cmd="gen {n} 0" group="{group}" points="{points}"/>'
        for n, (group, points) in enumerate([("a", 10), ("a", 10), ("b", 5), ("b", 25), ("c", 50)])
    )
    groups = """<group name="a" points="20" points-policy="complete-group"/>
        <group name="b" points-policy="each-test"/>
        <group name="c" points-policy="each-test">
          <dependencies><dependency group="a"/></dependencies></group>"""
    return package(workspace, tests, groups)


@pytest.mark.parametrize(("wrong", "score"), [(9, 100), (0, 30), (2, 95), (3, 75)])
def test_groups_points_and_dependencies(workspace, wrong, score):
    scored(workspace).write(
        {"a.py": f"a, b = map(int, input().split()); print(a + b + (a == {wrong}))"}
    )
    submission = workspace.judge("submit", "a.py", "-p", "pkg").submission
    assert (submission["score"], submission["max_score"]) == (score, 100)


@pytest.mark.parametrize(
    ("output", "judging", "verdict", "score"),
    [
        *((f"pc {n}", "", "PARTIAL", n) for n in (0, 1, 3, 7)),
        ("pc 10", "", "AC", 10),
        ("points 2.5", "", "PARTIAL", 2.5),
        ("points 11", "", "JE", 0),
        ("points 50", 'treat-points-from-checker-as-percent="true"', "PARTIAL", 5),
    ],
)
def test_points_from_the_checker(workspace, output, judging, verdict, score):
    package(workspace, SAMPLE % 'points="10"', judging=judging).write(
        {"a.py": f"print('{output}')"}
    )
    outcome = workspace.judge("submit", "a.py", "-p", "pkg")
    assert (outcome.verdict, outcome.submission["score"]) == (verdict, score)


def test_the_interactors_file_goes_to_the_checker(workspace):
    interactor = "import sys\nprint(open(sys.argv[1]).read(), flush=True)\n"
    files = {"files/i.py": interactor + "open(sys.argv[2], 'w').write(input())"}
    files["solutions/four.py"] = "print(4)"
    assets = f"<interactor>{source('files/i.py')}</interactor>"
    package(workspace, assets=assets, files=files, tags={"four.py": "wrong-answer"})
    assert workspace.judge("verify", "pkg").code == 0


def test_the_validator_is_told_the_group(workspace):
    assert (
        "rejects tests/01" in package(workspace, SAMPLE % 'group="9"').judge("verify", "pkg").errors
    )


@pytest.mark.needs("cpp")
@pytest.mark.parametrize("place", ["pkg/files", "lib", None])
def test_where_testlib_comes_from(workspace, place):
    package(
        workspace, files={"files/check.cpp": "#include <testlib.h>\nint main() { return FINE; }"}
    )
    workspace.write({"judge.yaml": "include: lib", "lib/other.h": ""})
    if place:
        workspace.write({f"{place}/testlib.h": "#define FINE 0"})
    outcome = workspace.judge("verify", "pkg")
    assert outcome.code == (0 if place else 2)
    assert place or "needs testlib.h" in outcome.errors


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('input-file=""', 'input-file="../sum.in"', "not a plain file name"),
        ('input-file=""', 'run-count="2"', "run-count"),
        ("tests/%02d<", "../%02d<", "leads out"),
        ("tests/%02d<", "absent/%02d<", "test 1 of tests is missing"),
        ("<problem ", '<!DOCTYPE a [<!ENTITY b "c">]><problem ', "DOCTYPE"),
        ("</problem>", "", "no element found"),
    ],
)
def test_refusals(workspace, old, new, says):
    package(workspace).edit("pkg/problem.xml", old, new)
    outcome = workspace.judge("verify", "pkg")
    assert outcome.code == 2
    assert says in outcome.errors
