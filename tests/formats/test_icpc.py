"""ICPC packages, judged as they are."""

import pytest

from tests.support import SUM

pytestmark = pytest.mark.slow

CURRENT = "problem_format_version: 2025-09\n"
TIMED = CURRENT + "limits: {time_limit: 2}\n"
OK = "submissions/accepted/sum.py"
ECHO = "print(input())"
SCORES = """
    import sys
    word, value = input().split()
    if word != "none":
        open(sys.argv[3] + word + ".txt", "w").write(value)
    sys.exit(43 if value == "wrong" else 42)
"""


def package(workspace, spec, files=None, tests=None):
    """`tests` maps names to inputs and answers."""
    content = {"problem.yaml": spec, OK: SUM}
    for name, (given, answer) in ({"secret/1": ("1 2", "3")} if tests is None else tests).items():
        content |= {f"data/{name}.in": f"{given}\n", f"data/{name}.ans": f"{answer}\n"}
    return workspace.write(
        {f"pkg/{name}": text for name, text in (content | (files or {})).items()}
    )


def verify(workspace, *args, **more):
    return package(workspace, *args, **more).judge("verify", "pkg")


def expectations(outcome):
    return {
        s["source"].split("submissions/")[1]: s["as_expected"]
        for s in outcome.report["submissions"]
    }


def test_nothing_is_written_into_it_and_its_bytes_stay(workspace):
    files = {OK: "import sys; print(len(sys.stdin.buffer.read()))", "data/secret/9.in": b"a\r\n"}
    package(workspace, "", files, {f"secret/{name}": ("ab", "3") for name in ("9", "10", "a", "B")})
    before = sorted(workspace.root.rglob("*"))
    outcome = workspace.judge("verify", "pkg", "--strict")
    assert list(outcome.verdicts.items()) == [(f"secret/{n}", "AC") for n in ("10", "9", "B", "a")]
    assert workspace.judge("submit", "pkg/" + OK).code == outcome.code == 0
    assert sorted(workspace.root.rglob("*")) == before


@pytest.mark.parametrize(
    ("flags", "answer", "output", "verdict"),
    [
        ("", "Yes", "yES", "AC"),
        ("case_sensitive", "Yes", "yES", "WA"),
        ("", "a b", "a  b", "AC"),
        ("space_change_sensitive", "a b", "a  b", "WA"),
        ("space_change_sensitive float_tolerance 0.1", "1 b", "1.05 B", "AC"),
        ("", "1.0", "1", "WA"),
        ("float_absolute_tolerance 0.1", "100", "101", "WA"),
        ("float_relative_tolerance 0.1", "100", "101", "AC"),
        ("float_relative_tolerance 0.1", "0", "0.01", "WA"),
    ],
)
def test_the_default_validator(workspace, flags, answer, output, verdict):
    tests = {"secret/1": (output, answer)}
    assert verify(workspace, f"validator_flags: '{flags}'", {OK: ECHO}, tests).verdict == verdict


def test_settings_are_inherited_and_overridden(workspace):
    files = {
        OK: "import sys; print(*sys.argv[1:], open('n.txt').read() if input() else '')",
        "data/secret/test_group.yaml": "args: [x]\noutput_validator_args: [case_sensitive]",
        "data/secret/2.yaml": "output_validator_args: []",
        "data/secret/deep/3.yaml": "args: ['y z']",
        "data/secret/deep/3.files/n.txt": "7",
    }
    tests = {"secret/1": ("", "X"), "secret/2": ("", "X"), "secret/deep/3": ("file", "y z 7")}
    assert list(verify(workspace, TIMED, files, tests).verdicts.values()) == ["WA", "AC", "AC"]


CHECKS = "import sys; sys.exit(42 if input() == sys.argv[4] else 43)"


@pytest.mark.parametrize(
    "files",
    [
        {"output_validators/v.py": CHECKS},
        {"output_validators/v/main.py": "import inner", "output_validators/v/inner.py": CHECKS},
        {"output_validators/a.py": "exit(42)", "output_validators/b.py": CHECKS},
        pytest.param(
            {
                "output_validators/v/build": "cc -o helper helper.c\ncp script run\nchmod +x run",
                "output_validators/v/helper.c": "int main(void) { return 43; }",
                "output_validators/v/script": '[ "$(cat)" = "$4" ] && exit 42\n"${0%/*}/helper"',
            },
            marks=pytest.mark.needs("c"),
        ),
    ],
    ids=["file", "folder", "several", "scripts"],
)
def test_custom_validators(workspace, files):
    tests = {"secret/1": ("1 2", ""), "secret/2": ("2 2", "")}
    outcome = verify(workspace, "validation: custom\nvalidator_flags: '3'", files, tests)
    assert list(outcome.verdicts.values()) == ["AC", "WA"], outcome.text


def test_input_validators_and_the_jurys_own_tests(workspace):
    files = {
        "input_validators/form.ctd": "INT(1, {{most}}) SPACE INT(1, 9) NEWLINE EOF",
        "input_validators/odd.py": "import sys; sys.exit(42 + (input()[-1] in sys.argv))",
        "input_validators/other.viva": "",
        "data/invalid_input/large.in": "6 1\n",
        "data/invalid_input/seven.in": "1 7\n",
        "data/invalid_input/seven.yaml": "input_validator_args: {odd: ['7']}",
        "data/invalid_input/fine.in": "1 7\n",
        "data/invalid_output/a.out": "4",
        "data/invalid_output/b.out": "3",
        "data/valid_output/a.out": " 3",
        "data/valid_output/b.out": "4",
    }
    names = ["secret/1", *(f"{kind}valid_output/{n}" for kind in ("", "in") for n in "ab")]
    outcome = verify(
        workspace, TIMED + "constants: {most: 5}", files, dict.fromkeys(names, ("1 2", "3"))
    )
    assert outcome.code == 1
    wrong = [message.split()[0] for message in outcome.messages("error")]
    assert wrong == ["invalid_input/fine", "invalid_output/b", "valid_output/b"]
    assert "VIVA" in outcome.warnings
    workspace.write({"pkg/data/secret/1.in": "1  2\n"})
    assert "form.ctd rejects secret/1" in workspace.judge("verify", "pkg").errors


@pytest.mark.needs("cpp", "java")
def test_included_files_constants_and_folders(workspace):
    files = {
        OK: "def solve(): return int(open('data.txt').read())",
        "include/python3/main.py": "import sum; print(sum.solve())",
        "include/python3/data.txt": "{{n}}",
        "include/default/extra.h": "int three();",
        "submissions/accepted/two/a.cpp": '#include <cstdio>\n#include "extra.h"\n'
        'int main() { printf("%d", three()); }',
        "submissions/accepted/two/b.cpp": "int three() { return {{n.value}}; }",
        "submissions/submissions.yaml": "accepted/jvm: {entrypoint: B}",
    }
    for name, printed in (("A", 0), ("B", 3)):
        main = f"public static void main(String[] x) {{ System.out.println({printed}); }}"
        files[f"submissions/accepted/jvm/{name}.java"] = f"public class {name} {{ {main} }}"
    outcome = verify(workspace, TIMED + "constants: {n: 3}", files)
    assert [s["verdict"] for s in outcome.report["submissions"]] == ["AC"] * 3, outcome.text


@pytest.mark.needs("containment")
@pytest.mark.parametrize(("allowed", "verdict"), [("true", "AC"), ("false", "RTE")])
def test_file_writing(workspace, allowed, verdict):
    files = {OK: "open('note', 'w')\nprint(3)"}
    assert verify(workspace, TIMED + f"allow_file_writing: {allowed}", files).verdict == verdict


@pytest.mark.parametrize(
    ("spec", "source", "verdict"),
    [
        (TIMED + "languages: [cpp]", SUM, "CE"),
        (CURRENT + "limits: {time_limit: 2, code: 1}", SUM + "#" * 1024, "CE"),
        (
            CURRENT + "limits: {time_limit: 2, output: 1}",
            "import sys\nfor f in sys.stdout, sys.stderr: print(' ' * 600000, 3, file=f)",
            "OLE",
        ),
    ],
    ids=["languages", "code", "output"],
)
def test_rules_for_submissions(workspace, spec, source, verdict):
    assert verify(workspace, spec, {OK: source}).verdict == verdict


def test_a_static_validator(workspace):
    validator = "import sys; sys.exit(43 if sys.argv[4] in open(sys.argv[2]).read() else 42)"
    files = {
        "static_validator/v.py": validator,
        "data/secret/test_group.yaml": "static_validation_score: 20\nstatic_validator_args: [map]",
        "submissions/accepted/plain.py": "print(3)",
    }
    outcome = verify(workspace, TIMED + "type: scoring", files)
    assert (outcome.of("plain.py")["score"], outcome.of("sum.py")["score"]) == (100, 80)


def scoring(workspace, spec, configs, name="test_group.yaml", **groups):
    """Each test says which score file the validator writes, and what."""
    tests = {
        f"{group.replace('_', '/')}/{number}": (order, "")
        for group, orders in groups.items()
        for number, order in enumerate(orders.split(", "))
    }
    files = {
        f"data/{folder}/{name}": text for folder, text in configs.items() if folder != "grader"
    }
    files |= {"graders/g.py": configs["grader"]} if "grader" in configs else {}
    package(workspace, spec, {OK: ECHO, "output_validators/v.py": SCORES, **files}, tests)
    return workspace.judge("submit", "pkg/" + OK, "--time-limit", 2)


AC, WA = "none 0", "none wrong"
SUMMED = "max_score: 40\nscore_aggregation: sum"


@pytest.mark.parametrize(
    ("configs", "groups", "score"),
    [
        ({}, {"sample": "score 999", "secret": f"{AC}, {WA}, score 5, score_multiplier 0.5"}, 42.5),
        ({"secret": "score_aggregation: min"}, {"secret": "score 70, score 30"}, 30),
        ({"secret": "max_score: unbounded"}, {"secret": "score 700, score 0.5"}, 700.5),
        (
            {"secret/a": "max_score: 60", "secret/b": SUMMED},
            {"secret_a": f"{AC}, {WA}", "secret_b": f"{WA}, {AC}"},
            20,
        ),
        (
            {"secret/a": "max_score: 60", "secret/b": SUMMED + "\nrequire_pass: secret/a"},
            {"secret_a": WA, "secret_b": AC},
            0,
        ),
        ({"secret": "require_pass: sample"}, {"sample": WA, "secret": AC}, 0),
        (
            {"secret": "score_aggregation: min", "secret/a": "max_score: 60", "secret/b": SUMMED},
            {"secret_a": AC, "secret_b": AC},
            40,
        ),
        ({}, {"secret": "score 101"}, "JE"),
        ({}, {"secret": "score_multiplier 2"}, "JE"),
        ({"secret": "max_score: unbounded"}, {"secret": AC}, "JE"),
        ({"secret/a": "max_score: 100"}, {"secret_a": "score 5"}, "JE"),
        ({"secret/a": "max_score: 101"}, {"secret_a": AC}, "JE"),
    ],
)
def test_scoring(workspace, configs, groups, score):
    outcome = scoring(workspace, CURRENT + "type: scoring", configs, **groups)
    assert (outcome.verdict if outcome.code == 3 else outcome.submission["score"]) == score


GOES_ON = "on_reject: continue\n"
SQUARES = "import sys; print('AC', sum(float(line.split()[1]) ** 2 for line in sys.stdin))"


@pytest.mark.parametrize(
    ("validation", "configs", "groups", "verdict", "score"),
    [
        ("", {}, {"sample": AC, "secret": f"{AC}, {AC}"}, "AC", 3),
        ("", {}, {"secret": f"{AC}, {WA}"}, "WA", 0),
        ("", {".": "grader_flags: always_accept"}, {"secret": f"{AC}, {WA}, {AC}"}, "PARTIAL", 1),
        (
            "",
            {
                ".": GOES_ON + "grader_flags: ignore_sample",
                "secret": "grader_flags: max\naccept_score: 7",
            },
            {"sample": WA, "secret": f"{AC}, {AC}"},
            "PARTIAL",
            7,
        ),
        (
            "score",
            {
                ".": GOES_ON + "range: 0 9\nreject_score: 3",
                "secret": "grader_flags: avg accept_if_any_accepted",
            },
            {"secret": f"{WA}, score 6"},
            "PARTIAL",
            4.5,
        ),
        ("score", {".": "range: 0 9"}, {"secret": "score 4, score 5"}, "AC", 9),
        ("score", {".": "range: 0 9"}, {"secret": "score 10"}, "JE", None),
        (
            "score",
            {"secret": "grading: custom", "grader": SQUARES},
            {"secret": "score 3, score 4"},
            "AC",
            25,
        ),
        (
            "score",
            {"secret": "grading: custom", "grader": "print('?')"},
            {"secret": "score 3"},
            "JE",
            None,
        ),
    ],
)
def test_legacy_graders(workspace, validation, configs, groups, verdict, score):
    spec = f"type: scoring\nvalidation: custom {validation}"
    outcome = scoring(workspace, spec, configs, "testdata.yaml", **groups)
    assert (outcome.verdict, outcome.submission["score"]) == (verdict, score)


HOARDS = "x = b'x' * 2**28"
WRONG_THEN_CRASHES = "assert input() == '1 2'"


@pytest.mark.parametrize(("version", "mixed_is_fine"), [("legacy", True), ("2025-09", False)])
def test_the_folders(workspace, version, mixed_is_fine):
    sources = {
        "run_time_error/hoards.py": HOARDS,
        "run_time_error/mixed.py": WRONG_THEN_CRASHES,
        "wrong_answer/right.py": SUM,
        "wrong_answer/wrong.py": "",
    }
    spec = f"problem_format_version: {version}\nlimits: {{memory: 64}}"
    files = {f"submissions/{name}": text for name, text in sources.items()}
    outcome = verify(workspace, spec, files, {"secret/1": ("1 2", "3"), "secret/2": ("2 2", "4")})
    assert [expectations(outcome)[name] for name in sources] == [True, mixed_is_fine, False, True]
    assert outcome.of("hoards.py")["verdict"] == "MLE"


def test_submissions_yaml(workspace):
    config = """
        wrong_answer: {permitted: [AC, WA, RTE]}
        other/{a,b}.*:
          secret/*-easy: {permitted: [AC]}
          secret/*-hard: {required: [WA]}
        other/c.py: {message: got "3"}
        other/d.py: {message: something else}
        other/e.txt2: {language: python3, permitted: [AC]}
    """
    sources = {
        "wrong_answer/mixed.py": WRONG_THEN_CRASHES,
        **dict.fromkeys(["other/a.py", "other/c.py", "other/d.py"], "print(3)"),
        **dict.fromkeys(["other/b.py", "other/e.txt2"], SUM),
    }
    files = {f"submissions/{n}": t for n, t in (sources | {"submissions.yaml": config}).items()}
    tests = {"secret/1-easy": ("1 2", "3"), "secret/2-hard": ("2 2", "4")}
    results = expectations(verify(workspace, TIMED, files, tests))
    assert [name for name, holds in results.items() if not holds] == ["other/b.py", "other/d.py"]


BURNS = "import time\nwhile time.process_time() < 0.41: pass\nprint(3)"


@pytest.mark.parametrize(
    ("spec", "limit"),
    [("", 3000), (CURRENT, 1000), (CURRENT + "limits: {time_resolution: 0.75}", 1500)],
)
def test_the_time_limit_is_inferred(workspace, spec, limit):
    files = {"submissions/accepted/burns.py": BURNS}
    package(workspace, spec, files, {"sample/1": ("1 2", "3"), "secret/1": ("2 1", "3")})
    assert workspace.judge("test", "pkg/" + OK).submission["time_limit_ms"] == limit


def test_a_multi_pass_interactive_package(workspace):
    validator = """
        import sys
        n = int(open(sys.argv[1]).read())
        print(n, flush=True)
        if int(input()) != n + 1: sys.exit(43)
        if n == 1: open(sys.argv[3] + "nextpass.in", "w").write("2")
        sys.exit(42)
    """
    files = {"output_validator/v.py": validator, OK: "print(int(input()) + 1)"}
    files["submissions/wrong_answer/two.py"] = "print(2)"
    outcome = verify(
        workspace, TIMED + "type: [interactive, multi-pass]", files, {"secret/1": (1, "")}
    )
    assert outcome.code == 0
    assert outcome.of("two.py")["tests"][0]["message"].startswith("pass 2")


def test_extras_are_warnings(workspace):
    files = {"submissions/accepted/a.ml": "", "data/secret/testdata.yaml": "colour: red"}
    files["input_validators/v.scala"] = ""
    outcome = verify(workspace, "tool: x", files | {"generators/generators.yaml": "{"})
    assert (outcome.code, outcome.of("a.ml")["verdict"]) == (0, "SKIPPED")
    assert "`tool`" in outcome.warnings
    assert "this validator is not run" in outcome.warnings
    assert "`colour`" in outcome.warnings


@pytest.mark.parametrize(
    ("spec", "files", "says"),
    [
        ("problem_format_version: 2031-01", {}, "2031-01"),
        (CURRENT + "type: telepathic", {}, "telepathic"),
        (CURRENT + "type: interactive", {}, "needs an output validator"),
        ("validator_flags: float_tolerence 1", {}, "float_tolerence"),
        ("validator_flags: float_tolerance 1 float_absolute_tolerance 1", {}, "set already"),
        ("type: scoring", {"data/testdata.yaml": "grader_flags: median"}, "median"),
        ("type: scoring", {"data/testdata.yaml": "grading: custom"}, "graders/"),
        ("", {"data/secret/2.in": ""}, "no answer"),
        ("", {OK: "#!/usr/bin/python2\n"}, "--time-limit"),
    ],
)
def test_what_could_change_a_verdict_is_refused_by_name(workspace, spec, files, says):
    outcome = verify(workspace, spec, files)
    assert outcome.code == 2
    assert says in outcome.errors


def test_a_link_may_not_lead_out(workspace):
    package(workspace, "", {"data/secret/2.ans": ""}).write({"private": "1 1"})
    (workspace / "pkg/data/secret/2.in").symlink_to(workspace / "private")
    assert "outside the package" in workspace.judge("verify", "pkg").errors
