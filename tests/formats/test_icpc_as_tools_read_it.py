"""What real ICPC packages do beyond the format's text, as DOMjudge and problemtools allow it."""

import base64
import os
import zipfile

import pytest

from judge import load_problem
from judge.engine import Engine, Settings, time_limit_of
from judge.workspace import loading
from tests.formats.test_icpc import CURRENT, OK, TIMED, expectations, package, verify
from tests.support import SUM

pytestmark = pytest.mark.slow

ACCEPTS = "raise SystemExit(42)\n"
LIMIT = {".timelimit": "2\n"}


@pytest.mark.parametrize(
    ("spec", "files"),
    [
        ("output_validator_flags: float_tolerance 1e-6", {}),
        ("output_validator_args: [float_tolerance, 1e-6]", {}),
        (
            "validator_flags: float_tolerance 1e-6",
            {"data/testdata.yaml": "output_validator_flags: float_tolerance 1e-6"},
        ),
    ],
)
def test_a_tolerance_counts_wherever_a_tool_reads_it(workspace, spec, files):
    tests = {"secret/1": ("1 2", "3.0000001"), "secret/2": ("1 2", "3.001")}
    assert verify(workspace, spec, LIMIT | files, tests).verdicts == {
        "secret/1": "AC",
        "secret/2": "WA",
    }


@pytest.mark.parametrize(
    ("spec", "files", "milliseconds", "warns"),
    [
        ("", {".timelimit": b"\xef\xbb\xbf2.5\r\n"}, 2500, False),
        (
            "",
            {"domjudge-problem.ini": "; note\nprobid=A\n  timelimit = '4'\ncolor=#fff"},
            4000,
            False,
        ),
        ("", {"domjudge-problem.ini": "timelimit=4", ".timelimit": "3"}, 4000, True),
        (TIMED, {".timelimit": "2.0"}, 2000, False),
        (TIMED, {".timelimit": "3"}, 2000, True),
    ],
)
def test_a_time_limit_in_a_file_of_its_own(workspace, spec, files, milliseconds, warns):
    outcome = verify(workspace, spec, files)
    assert outcome.submission["time_limit_ms"] == milliseconds
    assert ("is not used" in outcome.warnings) == warns


@pytest.mark.parametrize(
    ("spec", "files", "says"),
    [
        ("", {".timelimit": "fast"}, "not a time"),
        ("", {"domjudge-problem.ini": "special_compare=float"}, "special_compare"),
        ("", {"domjudge-problem.ini": "name=A\ntimelimit"}, "key = value"),
        ("validaton: custom", {}, "did you mean `validation`"),
        ("float_tolerance: 1e-6", {}, "changes verdicts"),
        ("limits: {wall: 3}", {}, "changes verdicts"),
        ("", {"data/secret/testdata.yaml": "validator_args: case_sensitive"}, "changes verdicts"),
        ("validator_flags: case_sensitive\noutput_validator_flags: a", {}, "differs from"),
    ],
)
def test_what_may_change_verdicts_is_not_dropped(workspace, spec, files, says):
    outcome = verify(workspace, spec, files)
    assert (outcome.code, says in outcome.errors) == (2, True), outcome.text


def test_harmless_keys_and_stray_files_stop_nothing(workspace):
    files = {
        "output_validators/v.py": ACCEPTS,
        "output_validators/v.ctd.template": "INT(0,9)",
        "output_validators/try.sh": "exit 1",
        "output_validators/v": b"\x7fELF",
        "input_validators/v.py": ACCEPTS,
        "input_validators/build/v.o": "",
        "submissions/accepted/sum.class": "",
        "data/secret/2.ans": "",
        "data/secret/testdata.yaml": "grader_flags: no_errors",
    }
    outcome = verify(workspace, "validation: custom\ncolour: red", LIMIT | files)
    assert (outcome.code, outcome.verdict) == (0, "AC")
    assert sorted(outcome.messages("warning")) == [
        "this answer has no input; if a test is missing, get it again",
        "unknown key `colour`",
    ]


def test_a_checker_in_a_language_that_is_not_known_is_no_stray_file(workspace):
    files = {"output_validators/a.py": ACCEPTS, "output_validators/b.scala": ""}
    assert "`.scala`" in verify(workspace, "validation: custom", LIMIT | files).errors


def test_expectations_in_comments(workspace):
    def tagged(tag, source=SUM):
        return f"# @EXPECTED_{tag}\n{source}"

    files = {
        "mixed/either.py": tagged("RESULTS@: correct, TIMELIMIT"),
        "mixed/not_wrong.py": tagged("RESULTS@: WRONG-ANSWER"),
        "mixed/not_right.py": tagged("SCORE@: CORRECT", "print(4)"),
        "mixed/broken.py": tagged("RESULTS@: COMPILER_ERROR */", "("),
        "mixed/untagged.py": SUM,
        "no_output/silent.py": "",
        "wrong_answer/overruled.py": tagged("RESULTS@: CORRECT", "print(4)"),
    }
    outcome = verify(workspace, "", LIMIT | {f"submissions/{n}": text for n, text in files.items()})
    missed = {name for name, is_met in expectations(outcome).items() if not is_met}
    assert missed == {"mixed/not_wrong.py", "mixed/not_right.py"}
    assert len(expectations(outcome)) == len(files)
    assert "@EXPECTED_RESULTS@" in outcome.warnings


def test_types_in_one_text_and_part_of_the_score(workspace):
    files = {
        "output_validator/v.py": """
            import sys
            print(open(sys.argv[1]).read(), flush=True)
            sys.exit(42 if input() == open(sys.argv[2]).read().strip() else 43)
        """,
        "data/secret/a/test_group.yaml": "max_score: 40",
        "data/secret/b/test_group.yaml": "max_score: 60",
        "submissions/partially_accepted/three.py": "print(3)",
        "submissions/partially_accepted/zero.py": "print(0)",
        "submissions/partially_accepted/all.py": SUM,
    }
    tests = {"secret/a/1": ("1 2", "3"), "secret/b/1": ("2 2", "4")}
    outcome = verify(workspace, TIMED + "type: scoring interactive", files, tests)
    met = expectations(outcome)
    assert [name for name in met if met[name]] == ["accepted/sum.py", "partially_accepted/three.py"]
    assert "all.py: expected partially accepted, but it gets the full score" in outcome.text
    assert "but it is rejected: its tests give 2 WA" in outcome.text


@pytest.mark.parametrize(
    ("score", "code", "verdict"),
    [("-5", 42, "JE"), ("nan", 42, "JE"), ("5", 43, "JE"), ("0", 43, "WA"), ("0", 42, "AC")],
)
def test_a_bad_score_is_the_jurys_fault(workspace, score, code, verdict):
    checker = f"import sys\nopen(sys.argv[3] + 'score.txt', 'w').write('{score}')\nexit({code})"
    files = {
        "data/secret/test_group.yaml": "max_score: unbounded",
        "output_validator/v.py": checker,
    }
    assert verify(workspace, TIMED + "type: scoring", files).verdict == verdict


@pytest.mark.parametrize(
    "files",
    [
        {"run": "#!/bin/sh\nexit 42"},
        {"build": 'ln -s v.py w.py; echo "exec python3 $PWD/w.py" > run', "v.py": ACCEPTS},
        {"build": "mkdir bin; cp v.sh bin/v; ln -s bin b; ln -s b/v run", "v.sh": "exit 42"},
        {"build": "cp v.txt maker; chmod +x maker; ./maker > run", "v.txt": "echo exit 42"},
        {
            "build": "cc maker.c -o maker && ./maker > run",
            "maker.c": '#include <stdio.h>\nint main(void) { puts("exit 42"); }',
        },
    ],
)
def test_build_and_run_scripts(workspace, files):
    package(workspace, TIMED, {f"output_validator/{name}": text for name, text in files.items()})
    for _ in ("built", "cached"):
        outcome = workspace.judge("submit", "pkg/" + OK)
        assert outcome.verdict == "AC", outcome.text


@pytest.mark.parametrize("target", ["{}/pkg/data/secret/1.ans", ".", "/usr", "missing"])
def test_a_build_script_cannot_make_the_judge_follow_a_link(workspace, target):
    build = f"ln -s {target.format(workspace.root)} link; echo exit 42 > run"
    outcome = verify(workspace, TIMED, {"output_validator/build": build})
    assert (outcome.code, "made the link link" in outcome.errors) == (3, True)


@pytest.mark.parametrize(
    ("marker", "link", "target", "says"),
    [
        ("contest.yaml", "input_validators/v/code.py", "common/code.py", ""),
        (".git/HEAD", "input_validators/v/code.py", "common/code.py", ""),
        ("other/problem.yaml", "input_validators/w.py", "common/code.py", ""),
        ("nothing", "output_validator/code.py", "common/code.py", "put a copy"),
        ("contest.yaml", "output_validator/code.py", "../code.py", "put a copy"),
        (".git/HEAD", "output_validator/code.py", ".git/code.py", "hidden"),
        ("contest.yaml", "output_validator/code.py", "module/gone.py", "submodule"),
        ("contest.yaml", "submissions/accepted/b.py", "common/code.py", "put a copy"),
        ("contest.yaml", "data/secret/1.out", "common/code.py", "put a copy"),
    ],
)
def test_the_jury_may_link_to_the_contests_files(workspace, marker, link, target, says):
    programs = {"input_validators/v/main.py": ACCEPTS, "output_validator/main.py": ACCEPTS}
    package(workspace, "validation: custom", programs)
    workspace.write({marker: "", target.replace("gone", "here"): ACCEPTS})
    (workspace / "pkg" / link).symlink_to(workspace / target)
    outcome = workspace.judge("verify", "pkg")
    assert (outcome.code, says in outcome.errors) == (2 if says else 0, True), outcome.text
    assert ("inferred" in outcome.text) != bool(says)


@pytest.mark.parametrize("spec", ["license: cc0", CURRENT, "name: Sum"])
def test_a_package_without_tests_gets_one_true_message(workspace, spec):
    (message,) = verify(workspace, spec, tests={}).messages("error")
    assert message.startswith("the package has no tests")


def test_a_package_without_submissions_is_told_where_they_go(workspace):
    package(workspace, TIMED)
    (workspace / "pkg" / OK).unlink()
    assert "its submissions/" in workspace.judge("verify", "pkg").text


def test_samples_alone_do_not_pass_in_silence(workspace):
    assert "only samples" in verify(workspace, TIMED, tests={"sample/1": ("1 2", "3")}).warnings


def test_an_output_visualizer_draws_a_bitmap(workspace):
    files = {
        "output_visualizer/draw.py": """
            import sys
            open(sys.argv[3] + "judgeimage.png", "w").write(sys.argv[4] + input())
        """,
        "data/secret/test_group.yaml": "output_visualizer_args: [red]",
    }
    package(workspace, TIMED, files).write({"four.py": "print(4)"})
    workspace.run("submit", "four.py", "-p", "pkg", "--html", "report.html")
    page = (workspace / "report.html").read_text()
    svg = base64.b64decode(page.split("data:image/svg+xml;base64,")[1].split('"')[0])
    assert b"data:image/png;base64," + base64.b64encode(b"red4") in svg


def test_a_whole_archive_is_verified_whatever_goes_wrong(workspace):
    for name, spec, files in [
        ("2024/2-bad", "type: telepathic", {}),
        ("2024/10-wrong", TIMED, {OK: "print(4)"}),
        ("2025/day1/right", TIMED, {}),
    ]:
        package(workspace, spec, files)
        os.renames(workspace / "pkg", workspace / "all" / name)
    right = workspace / "all/2025/day1/right"
    for archive in ("all/2025/zipped.zip", "all/2025/day1/right.zip"):
        with zipfile.ZipFile(workspace / archive, "w") as packed:
            for path in right.rglob("*"):
                packed.write(path, path.relative_to(right))
    (workspace / "all/loop").symlink_to(".")
    outcome = workspace.judge("verify", "all")
    assert [(p["path"], p["exit_code"]) for p in outcome.report["problems"]] == [
        ("all/2024/2-bad", 2),
        ("all/2024/10-wrong", 1),
        ("all/2025/day1/right", 0),
        ("all/2025/zipped.zip", 0),
    ]
    table = outcome.text.splitlines()[-8:-2]
    assert table[2].split() == ["2024/10-wrong", "FAILED", "1", "0", "of", "1", "not", "sum.py"]
    assert (outcome.code, table[-1]) == (2, "2 of 4 problems verified")


def test_in_a_legacy_package_the_first_failure_meets_an_expectation(workspace):
    files = {"submissions/wrong_answer/then_crashes.py": "print(0 // (input() == '1 2'))"}
    tests = {"secret/1": ("1 2", "3"), "secret/2": ("2 2", "4")}
    assert verify(workspace, "", LIMIT | files, tests).code == 0
    assert verify(workspace, CURRENT, LIMIT | files, tests).code == 1


def test_python_2_is_skipped_and_gets_no_false_verdict(workspace):
    files = {
        "submissions/accepted/old.py": "print sum(map(int, raw_input().split()))",
        "submissions/accepted/reads.py": "read = raw_input\nprint(sum(map(int, read().split())))",
        "submissions/accepted/new.py": f'"""\nprint the sum\n"""\nxrange = range\nxrange(1)\n{SUM}',
        "input_validators/v/main.py": "print 'ok'",
    }
    outcome = verify(workspace, "", LIMIT | files)
    verdicts = [outcome.of(name)["verdict"] for name in ("old.py", "reads.py", "new.py")]
    assert (outcome.code, verdicts) == (0, ["SKIPPED", "SKIPPED", "AC"])
    assert "python2" in outcome.warnings


@pytest.mark.parametrize("names", [("2.in", "2.ans"), ("group", "testdata.yaml")])
def test_links_to_missing_tests_get_one_message(workspace, names):
    package(workspace, TIMED)
    for name in (*names, "2.png"):
        (workspace / "pkg/data/secret" / name).symlink_to(f"../gone/{name}")
    (message,) = workspace.judge("verify", "pkg").messages("error")
    assert "links to ../gone/" in message
    assert "2 such links" in message


def test_a_link_to_a_test_that_is_yet_to_be_generated(workspace):
    listing = "data: {sample: {data: {a: {in: 2 2}}}, secret: {include: [a]}}"
    package(workspace, TIMED, {"generators/generators.yaml": listing})
    for name in ("a.in", "a.ans"):
        (workspace / "pkg/data/secret" / name).symlink_to(f"../sample/{name}")
    assert workspace.judge("verify", "pkg").verdicts["secret/a"] == "AC"


@pytest.mark.needs("pypy")
def test_python_solutions_run_under_pypy_if_it_can_run_them(workspace):
    files = {
        "submissions/submissions.yaml": "accepted/sum.py: {language: python3}",
        OK: f"import __pypy__\n{SUM}",
        "submissions/accepted/walks.py": f"import sys\nsys.getsizeof(1)\n{SUM}",
    }
    outcome = package(workspace, TIMED, files).judge("verify", "pkg")
    assert [one["language"] for one in outcome.report["submissions"]] == ["pypy", "python"]
    assert outcome.code == 0
    assert outcome.text.count("run under PyPy") == 1
    assert "walks.py runs under CPython, not PyPy, as it uses `getsizeof`" in outcome.text

    def language(*options):
        return workspace.judge("submit", "a.py", "-p", "pkg", *options).submission["language"]

    workspace.write({"a.py": SUM})
    assert (language(), language("--language", "python")) == ("pypy", "python")
    workspace.judge("import", "pkg")
    assert (workspace / "problems/pkg/problem.yaml").read_text().count("language: pypy") == 1
    workspace.write({"judge.yaml": "languages: {python: {extensions: [.py]}}"})
    assert language() == "python"


def test_a_time_limit_is_not_inferred_from_a_run_that_failed(workspace):
    spins = "import time\nwhile time.process_time() < 0.2: pass\nexit(1)"
    package(workspace, "limits: {time_multiplier: 2}", {"submissions/accepted/spins.py": spins})
    assert "accepted/sum.py takes" in workspace.judge("verify", "pkg").text
    (workspace / "pkg" / OK).rename(workspace / "a.py")
    assert workspace.judge("verify", "pkg").verdict == "RTE"
    refused = workspace.judge("submit", "a.py", "-p", "pkg")
    assert (refused.code, "accepted/spins.py: RTE" in refused.text) == (2, True)


def test_a_solution_that_must_time_out_elsewhere_still_bounds_the_time_limit(
    workspace, monkeypatch
):
    monkeypatch.setattr("judge.engine.preparing.prepare.MEASURING_LIMIT", 1.0)
    files = {
        "submissions/slow/spins.py": """
            import time
            a, b = map(int, input().split())
            while time.process_time() < 0.6 * a: pass
            print(a + b)
        """,
        "submissions/submissions.yaml": """
            slow:
              sample: {use_for_time_limit: lower}
              secret: {use_for_time_limit: upper}
        """,
    }
    package(workspace, CURRENT, files, {"sample/1": ("1 2", "3"), "secret/1": ("99 1", "100")})
    with Engine(Settings()) as engine:
        assert time_limit_of(engine, loading.load_problem(workspace / "pkg", engine.yaml)) == 2


@pytest.mark.parametrize(
    ("spec", "statement", "name"),
    [
        ("", b"\xef\xbb\xbf\\problemname{R\\&D~Team}\r\n", "R&D Team"),
        ("", "%% plainproblemname: 2 to the n\r\n\\problemname{$2^n$}", "2 to the n"),
        ("", "% \\problemname{Old}\n\\problemname{$2^n$}", "pkg"),
        ("name: Declared", "\\problemname{Other}", "Declared"),
    ],
)
def test_the_name_may_be_only_in_the_statement(workspace, spec, statement, name):
    package(workspace, spec, LIMIT | {"problem_statement/problem.en.tex": statement})
    assert load_problem(workspace / "pkg").name == name


@pytest.mark.parametrize(
    ("flags", "verdict", "is_reused"),
    [
        ("input_validator_flags: n=2", "AC", True),
        ("output_validator_flags: case_sensitive", "WA", False),
    ],
)
def test_a_test_in_two_groups_runs_once_if_it_is_checked_alike(
    workspace, flags, verdict, is_reused
):
    files = {OK: "print('yes')", "data/secret/b/testdata.yaml": flags}
    tests = {"secret/a/1": ("1", "YES"), "secret/b/1": ("1", "YES")}
    outcome = package(workspace, "", LIMIT | files, tests).judge("verify", "pkg", "-j", "1")
    first, second = outcome.submission["tests"]
    assert (first["verdict"], second["verdict"], second["cached"]) == ("AC", verdict, is_reused)


@pytest.mark.parametrize(("limits", "verdict"), [("", "AC"), ("limits: {output: 8}", "OLE")])
def test_a_dialogue_may_be_long_unless_the_package_limits_it(workspace, limits, verdict):
    files = {
        OK: "print('x' * 10_000_000)",
        "output_validators/v/v.py": f"import sys\nsys.stdin.read()\n{ACCEPTS}",
    }
    outcome = verify(workspace, f"validation: custom interactive\n{limits}", LIMIT | files)
    assert outcome.verdicts == {"secret/1": verdict}


@pytest.mark.needs("pypy")
def test_a_slow_solution_that_passes_under_pypy_fails_and_names_cpython(workspace):
    outcome = verify(workspace, TIMED, {"submissions/time_limit_exceeded/slow.py": SUM})
    assert outcome.code == 1
    assert "slow.py may be too slow only under CPython" in outcome.warnings

    (workspace / "archive/problems").mkdir(parents=True)
    (workspace / "pkg").rename(workspace / "archive/problems/pkg")
    assert "` in archive/judge.yaml" in workspace.judge("verify", "archive/problems/pkg").text
    workspace.write({"archive/judge.yaml": "languages: {python: {extensions: [.py]}}"})
    assert workspace.judge("verify", "archive/problems/pkg").of("slow.py")["language"] == "python"
