"""Interactive, multi-pass and output-only problems."""

import os
import zipfile
from types import SimpleNamespace

import pytest

import judge
from tests.support import Workspace

REPEATS = int(os.environ.get("JUDGE_TEST_REPEATS", "4"))
"""Raise it to hunt for races."""

HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
ECHOES = (
    'int n; while (scanf("%d", &n) == 1) { if (n < 0) return 1; printf("%d\\n", n); fflush(0); }'
)
ASKS = 'puts("-1"); fflush(0); while (getchar() != EOF) {}'
FLOODS = 'for (int i = 0; i < 1000; i++) printf("%999d\\n", i); return fflush(0) ? 3 : %d;'

# The solution, the interactor, the verdict, and what the message says.
ROWS = {
    "rejected, then crashes": (ASKS + "abort();", ECHOES, "WA", ""),
    "rejected, then spins": (ASKS + "for (;;);", ECHOES, "WA", ""),
    "rejected, then sleeps": (ASKS + "sleep(99);", ECHOES, "WA", ""),
    "crashes first": ("abort();", "return getchar() == EOF;", "RTE", "SIGABRT"),
    "crashes, and so does the interactor": ("abort();", "getchar(); abort();", "RTE", "SIGABRT"),
    "accepted, then crashes": ("getchar(); abort();", "", "RTE", "SIGABRT"),
    "leaves an accepting interactor writing": ("", FLOODS.replace(": %d", ": 0"), "AC", ""),
    "leaves a rejecting interactor writing": ("", FLOODS.replace(": %d", ": 1"), "WA", ""),
    "writes after the interactor has gone": ('getchar(); printf("%99999d", 1);', "", "AC", ""),
    "does not flush": ('puts("1"); getchar();', ECHOES, "TLE", "flush"),
    "accepted, then sleeps": ("getchar(); sleep(99);", "", "TLE", "had finished"),
    "drips": (
        'for (;;) { usleep(2000); puts("1"); fflush(stdout); }',
        "while (getchar() != EOF);",
        "TLE",
        "idle",
    ),
    "never reads": ('for (;;) printf("%d\\n", 123456789);', ECHOES, "TLE", ""),
    "floods": ('for (;;) printf("%999d", 1);', "while (getchar() != EOF);", "OLE", ""),
    "interactor crashes": ("getchar(); abort();", "abort();", "JE", "SIGABRT"),
    "interactor spins": ("getchar();", "for (;;);", "JE", "time limit"),
    "interactor is slow": (
        "getchar();",
        "extern long clock(); while (clock() < 1600000);",
        "AC",
        "",
    ),
    "many round trips": (
        'for (int i = 0, n; i < 1000; i++) { printf("%d\\n", i); fflush(0); scanf("%d", &n); }',
        ECHOES,
        "AC",
        "",
    ),
    "reads by name": ('return fgetc(fopen("/dev/stdin", "r")) != 55;', 'puts("7");', "AC", ""),
}
SLOW = ("does not flush", "never reads", "interactor spins", "interactor is slow")
SLOW += ("accepted, then sleeps",)


@pytest.mark.slow
@pytest.mark.needs("c")
@pytest.mark.parametrize("sandbox", ["auto", "portable"])
@pytest.mark.parametrize("row", ROWS)
def test_row(tmp_path, sandbox, row):
    solution, interactor, verdict, says = ROWS[row]
    files = {"a.c": solution, "problems/sum/i.c": interactor}
    repeats = 1 if row in SLOW and "JUDGE_TEST_REPEATS" not in os.environ else REPEATS
    spec = "interactor: i.c\noutput_limit: 2\ntime_limit: 250ms\njury_time_limit: 2s"
    workspace = Workspace(tmp_path, sandbox)
    workspace.problem(spec, tests={f"all/{n}": ("", None) for n in range(repeats)})
    workspace.write({name: f"{HEADERS}int main(void) {{ {body} }}" for name, body in files.items()})
    outcome = workspace.judge("submit", "a.c", "-p", "sum", "--all")
    assert set(outcome.verdicts.values()) == {verdict}, outcome.text
    assert says in outcome.test["message"]
    assert len(outcome.test.get("transcript", "")) < 3000


@pytest.mark.slow
@pytest.mark.needs("c")
@pytest.mark.parametrize("row", ["interactor is slow", "does not flush"])
def test_without_linux_cpu_time_tells_a_busy_interactor_from_an_idle_one(
    workspace, monkeypatch, row
):
    solution, interactor, verdict, _ = ROWS[row]
    files = {"a.c": solution, "problems/sum/i.c": interactor}
    workspace.problem("interactor: i.c\ntime_limit: 50ms", tests={"all/1": ("", None)})
    workspace.write({name: f"{HEADERS}int main(void) {{ {body} }}" for name, body in files.items()})
    monkeypatch.chdir(workspace.root)
    monkeypatch.setattr("judge.sandbox.activity.sys", SimpleNamespace(platform="darwin"))
    assert judge.load_problem("sum").judge("a.c", sandbox="portable").verdict == verdict


def test_a_failure_shows_the_transcript(workspace):
    interactor = """
        from judge import kit
        def interact(test, solution):
            kit.send(test.int(), test.int())
            solution.int(3, 3, "the sum")
        kit.interact(interact)
    """
    solutions = {"solutions/wrong.py": "input(); print(4)"}
    solutions["solutions/to_the_end.py"] = "import sys; print(3, flush=True); sys.stdin.read()"
    workspace.problem("interactor: i.py", {"i.py": interactor, **solutions})
    outcome = workspace.judge("verify")
    assert outcome.of("sum.py")["verdict"] == outcome.of("to_the_end.py")["verdict"] == "AC"
    assert outcome.of("wrong.py")["tests"][0]["transcript"] == "< 1 2\n> 4"
    assert "  < 1 2\n  > 4" in outcome.text


def test_an_interactors_file_goes_to_the_checker_and_makes_the_answer(workspace):
    interactor = "import sys\nprint(open(sys.argv[1]).read(), flush=True)\n"
    interactor += "open(sys.argv[2], 'w').write(input())"
    spec = "interactor: i.py\nchecker: tokens\nreference: sum.py\nsolutions: {four.py: WA}"
    files = {"i.py": interactor, "solutions/four.py": "print(4)"}
    workspace.problem(spec, files, {"sample/1": ("1 2", None)})
    assert workspace.judge("lock").code == workspace.judge("verify", "--strict").code == 0
    assert (workspace / "testdata/sum/sample/1.ans").read_text() == "3\n"


COUNTS_DOWN = """
    from judge import kit
    def judge(test, output, answer=None):
        n = test.int()
        if answer is None:
            kit.send(n)
        output.int(n - 1, n - 1)
        if n > 1:
            kit.next_pass(str(n - 1), keep=(kit.kept() or "") + "x")
        if kit.kept() != "xx":
            kit.fail("it was forgotten")
    kit.%s(judge)
"""


@pytest.mark.parametrize(("role", "entry"), [("checker", "check"), ("interactor", "interact")])
@pytest.mark.parametrize(
    ("passes", "source", "verdict", "says"),
    [
        (3, "print(int(input()) - 1)", "AC", ""),
        (2, "print(int(input()) - 1)", "JE", "more than the problem's 2 passes"),
        (3, "print(2)", "WA", "pass 2: "),
        (
            3,
            "import os; assert not os.listdir(); open('note', 'w'); print(int(input()) - 1)",
            "AC",
            "",
        ),
    ],
)
def test_passes(workspace, role, entry, passes, source, verdict, says):
    files = {"jury.py": COUNTS_DOWN % entry, "solutions/sum.py": source}
    workspace.problem(f"{role}: jury.py\npasses: {passes}", files, {"sample/1": ("3", None)})
    outcome = workspace.judge("verify")
    assert outcome.verdict == verdict
    assert says in outcome.test["message"]


def test_output_only(workspace):
    tests = {"a/1": ("", "1"), "a/2": ("", "2"), "b/1": ("", "3"), "b/4": ("", "4")}
    workspace.problem("output_only: true", tests=tests)
    outputs = {"mine/a/1.out": "1", "mine/2.txt": "0", "mine/1.out": "3", "mine/4.out": "4"}
    outputs["mine/4.ans"] = "0"
    with zipfile.ZipFile(workspace.write(outputs) / "mine.zip", "w") as archive:
        for name, text in outputs.items():
            archive.writestr(name, text)
    for source in ("mine", "mine.zip"):
        outcome = workspace.judge("submit", source, "-p", "sum", "--all")
        assert outcome.verdicts == {"a/1": "AC", "a/2": "WA", "b/1": "WA", "b/4": "AC"}
        assert "no output file b/1.out" in outcome.submission["tests"][2]["message"]


CHATS = """
    for (int i = 0, n; i < 20000; i++) {
        printf("%d\\n", i); fflush(0);
        if (scanf("%d", &n) != 1 || n != i) return 9;
    }
"""


@pytest.mark.slow
@pytest.mark.needs("c")
@pytest.mark.parametrize(
    ("ending", "verdict", "last_lines"),
    [
        ("", "AC", ""),
        (ASKS + "abort();", "WA", "> 19999\n< 19999\n> -1"),
        ("abort();", "RTE", "> 19999\n< 19999"),
        ('puts("1"); getchar(); getchar();', "TLE", "> 19999\n< 19999"),
        ('for (;;) printf("%99999d", 1), fflush(0);', "OLE", ""),
        (
            'for (int i = 0; i < 9; i++) printf("%99999d\\n", i); fflush(0);'
            'for (int i = 0, n; i < 9; i++) if (scanf("%d", &n) != 1 || n != i) return 8;',
            "AC",
            "",
        ),
        (
            "usleep(300000); cpu_set_t now; sched_getaffinity(0, sizeof now, &now);"
            "return CPU_COUNT(&now) != CPU_COUNT(&before);",
            "AC",
            "",
        ),
    ],
    ids=[
        "ends",
        "is rejected",
        "crashes",
        "idles",
        "floods",
        "fills the pipe",
        "regains its cores",
    ],
)
def test_the_end_of_a_long_dialogue(workspace, ending, verdict, last_lines):
    headers = f"#define _GNU_SOURCE\n#include <sched.h>\n{HEADERS}"
    start = "cpu_set_t before; sched_getaffinity(0, sizeof before, &before);"
    spec = "interactor: i.c\noutput_limit: 2\ntime_limit: 1"
    workspace.problem(spec, {"i.c": f"{HEADERS}int main(void) {{ {ECHOES} }}"})
    workspace.write({"a.c": f"{headers}int main(void) {{ {start} {CHATS} {ending} }}"})
    outcome = workspace.judge("submit", "a.c", "-p", "sum")
    assert outcome.verdict == verdict, outcome.text
    transcript = outcome.test.get("transcript", "")
    assert transcript.endswith(last_lines)
    assert verdict == "AC" or transcript.startswith("> 0\n< 0\n")


@pytest.mark.needs("containment")
@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("import sys; assert not sys.stdin.seekable(); print(int(input()) - 1)", "AC"),
        ("print(2)", "WA"),
        ("def f(n): return n and f(n - 1)\nprint(int(input()) - 1 + f(998))", "AC"),
    ],
)
def test_a_dialogue_with_warm_starts(workspace, source, verdict):
    files = {"jury.py": COUNTS_DOWN % "interact", "solutions/sum.py": source}
    workspace.problem("interactor: jury.py\npasses: 3", files, {"sample/1": ("3", None)})
    workspace.write({"judge.yaml": "languages: {python: {warm_start: always}}"})
    assert workspace.judge("verify").verdict == verdict
