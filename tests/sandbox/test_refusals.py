"""Ordinary idioms work in the sandbox, and a refusal is named when it may be why a run failed."""

import shutil

import pytest

from tests.support import SUM, SUM_C

pytestmark = pytest.mark.needs("containment")

HEADERS = "pthread sched stdio stdlib sys/resource sys/socket unistd"
C = "#define _GNU_SOURCE\n" + "".join(f"#include <{name}.h>\n" for name in HEADERS.split())
PROCESSES = {"judge.yaml": "languages: {python: {processes: true}, pypy: {processes: true}}"}

PYTHON_IDIOMS = """
    import concurrent.futures, mmap, multiprocessing, os, pathlib, resource, shutil, tempfile
    from multiprocessing.pool import ThreadPool

    resource.setrlimit(resource.RLIMIT_STACK, (2**29, resource.getrlimit(resource.RLIMIT_STACK)[1]))
    os.nice(1)
    mmap.mmap(-1, 1 << 20).write(b"x")
    tempfile.TemporaryFile().write(b"x")
    pathlib.Path("a").touch()
    shutil.copy2("a", os.path.abspath("b"))
    assert multiprocessing.Value("i", 7).value == 7
    with ThreadPool(2) as pool, concurrent.futures.ThreadPoolExecutor() as executor:
        print(executor.submit(sum, pool.map(int, input().split())).result())
"""

MULTIPROCESSING = """
    import concurrent.futures, multiprocessing, time

    def slowly(text):
        time.sleep(0.2)
        return int(text)

    if __name__ == "__main__":
        context = multiprocessing.get_context(%r)
        with context.Pool(2) as pool, concurrent.futures.ProcessPoolExecutor(1, context) as other:
            print(other.submit(sum, pool.map(slowly, input().split())).result())
"""


@pytest.mark.parametrize(
    "language",
    ["python", pytest.param("pypy", marks=[pytest.mark.needs("pypy"), pytest.mark.slow])],
)
def test_python_idioms(workspace, language):
    outcome = workspace.attempt("a.py", PYTHON_IDIOMS, "--language", language, "--time-limit", 10)
    assert outcome.verdict == "AC", outcome.text


@pytest.mark.slow
def test_semaphores_with_a_space_in_the_path_of_the_cache(workspace, tmp_path):
    env = {"JUDGE_CACHE_DIR": str(tmp_path / "my cache")}
    assert workspace.attempt("a.py", PYTHON_IDIOMS, "--time-limit", 10, env=env).verdict == "AC"


@pytest.mark.slow
@pytest.mark.parametrize("method", [None, "spawn"])
def test_multiprocessing_where_processes_are_allowed(workspace, method):
    outcome = workspace.write(PROCESSES).attempt(
        "a.py", MULTIPROCESSING % method, "--time-limit", 10, "--output-limit", 1
    )
    assert outcome.verdict == "AC", outcome.text


@pytest.mark.needs("c")
def test_c_idioms(workspace):
    body = """
        struct rlimit stack; cpu_set_t cores; struct sched_param priority = {0}; int sum;
        if (prlimit(getpid(), RLIMIT_STACK, 0, &stack)) return 1;
        stack.rlim_cur = stack.rlim_max;
        if (setrlimit(RLIMIT_STACK, &stack)) return 2;
        if (pthread_setschedparam(pthread_self(), SCHED_OTHER, &priority)) return 3;
        sched_getaffinity(0, sizeof cores, &cores);
        if (pthread_setaffinity_np(pthread_self(), sizeof cores, &cores)) return 4;
        FILE *file = tmpfile();
        fputs("3", file); rewind(file); fscanf(file, "%d", &sum); printf("%d", sum);
    """
    outcome = workspace.attempt("a.c", f"{C}int main(void) {{ {body} }}")
    assert outcome.verdict == "AC", outcome.text


@pytest.mark.needs("c")
@pytest.mark.parametrize(
    ("name", "source", "verdict", "says"),
    [
        ("a.c", "if (fork() < 0) return 1;", "RTE", "--allow-processes"),
        ("a.c", 'system("echo 3");', "WA", "sandbox refused `clone`"),
        ("a.c", "if (socket(AF_INET, SOCK_STREAM, 0) < 0) abort();", "RTE", "refused `socket`"),
        ("a.py", MULTIPROCESSING % None, "RTE", "--allow-processes"),
        ("a.py", "import os; os.memfd_create('x')", "RTE", "sandbox refused `memfd_create`"),
        ("a.py", "open('/etc/passwd')", "RTE", "sandbox lets a program use only"),
    ],
)
def test_a_refusal_is_named(workspace, name, source, verdict, says):
    source = f"{C}int main(void) {{ {source} }}" if name == "a.c" else source
    outcome = workspace.attempt(name, source)
    assert outcome.verdict == verdict
    assert says in outcome.test["message"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        pytest.param("a.c", f"{C}int main(void) {{ abort(); }}", marks=pytest.mark.needs("c")),
        ("a.py", "import os\ntry: os.fork()\nexcept OSError: pass\nprint(1 // 0)"),
        ("a.py", "import pwd, sys\ntry: pwd.getpwuid(7)\nfinally: sys.exit(1)"),
        pytest.param(
            "A.java",
            "class A { public static void main(String[] a) { System.exit(1); } }",
            marks=pytest.mark.needs("java"),
        ),
        pytest.param("a.js", "process.exit(1)", marks=pytest.mark.needs("javascript")),
    ],
)
def test_an_ordinary_crash_does_not_mention_the_sandbox(workspace, name, source):
    outcome = workspace.attempt(name, source)
    assert outcome.verdict == "RTE"
    assert "sandbox" not in outcome.test["message"]


@pytest.mark.needs("c")
@pytest.mark.parametrize("key", ["build", "run"])
def test_a_toolchain_that_cannot_read_its_settings_is_to_blame(workspace, tmp_path, key):
    settings, tool = tmp_path / "settings", tmp_path / "tool/bin/tool"
    settings.write_text("")
    tool.parent.mkdir(parents=True)
    tool.write_text(f'#!/bin/sh\n[ "$1" = --version ] || true < {settings} && exec "$@"\n')
    tool.chmod(0o755)
    command = {"build": f"{shutil.which('cc')} -o {{binary}} {{source}}", "run": "{binary}"}[key]
    config = f"languages: {{c: {{{key}: '{tool} {command}', read: [%s]}}}}"

    outcome = workspace.write({"judge.yaml": config % ""}).attempt("a.c", SUM_C)
    assert (outcome.verdict, outcome.code) == ("JE", 3), outcome.text
    assert "C does not work in the sandbox" in outcome.text
    assert "Permission denied" in outcome.text
    assert "read: [" in outcome.text
    assert workspace.write({"judge.yaml": config % settings}).attempt("a.c", SUM_C).verdict == "AC"


def test_the_cause_is_kept_at_either_end_of_standard_error(workspace):
    source = "import sys\nsys.exit('the cause\\n' + '  in a frame\\n' * 9999 + 'the end')\n" + SUM
    message = workspace.attempt("a.py", source).test["message"]
    assert "the cause" in message
    assert "the end" in message
    assert message.count("\n") < 25
