"""Showing damaged output to a checker or an interactor."""

from collections.abc import Iterator

from msgspec import Struct

from judge.analysis.audit.damage import BINARY, HUGE, JUNK, LARGEST, Damage, Shape, damaged
from judge.analysis.audit.subject import Subject, finding
from judge.analysis.rig import content_of
from judge.core.diagnostics import Diagnostic, note
from judge.core.programs import Program
from judge.core.results import CaseResult
from judge.core.run import Output
from judge.core.verdict import Verdict
from judge.core.wording import counted, listed, quoted
from judge.engine.case import judge_case
from judge.engine.checking import check_output
from judge.engine.handed_in import HandedIn
from judge.engine.trial import Test, Trial
from judge.sandbox.runner import Runner

TESTS = 5

_BLIND = (
    Damage("that is empty", b"", False),
    Damage("of junk", JUNK + b"\n", True),
    Damage("of binary data", BINARY, True),
    Damage("that is one huge number", HUGE + b"\n", False),
)
"""For a jury that talks, or asks for more passes, and so has no one right output to damage."""


class _Probe(Struct, frozen=True):
    test: Test
    damage: Damage


def check(subject: Subject) -> Iterator[Diagnostic]:
    builds = subject.builds
    problem = builds.problem
    judges = [problem.interactor] if problem.interactor else problem.checkers
    if not judges:
        yield note("the comparison is built in")
        return
    if problem.interactor or problem.passes > 1:
        probes = [_Probe(test, one) for test in subject.smallest_tests(TESTS) for one in _BLIND]
        show = _through_a_program
    else:
        probes, show = _damaged_outputs(subject), _directly
    results = builds.engine.stage("damaging outputs", probes, lambda r, p: show(subject, r, p))

    by_damage: dict[str, list[tuple[_Probe, CaseResult]]] = {}
    for probe, result in zip(probes, results, strict=True):
        by_damage.setdefault(probe.damage.name, []).append((probe, result))
    path, doubtful = judges[0].program.path, []
    for name, tries in by_damage.items():
        if crash := next((pair for pair in tries if pair[1].verdict is Verdict.JE), None):
            cause = f"it fails on output {name}, {_example(crash[0])}: {crash[1].message}"
            yield finding(cause, "reject what cannot be read, as the kit's readers do", path)
        elif all(result.verdict is Verdict.AC for _, result in tries):
            if sure := next((probe for probe, _ in tries if probe.damage.is_certain), None):
                fix = "read the whole output with typed reads, and reject anything left over"
                yield finding(f"it accepts output {name}, {_example(sure)}", fix, path)
            else:
                doubtful.append(name)
    yield note(f"tried {counted(len(probes), 'damaged output')}")
    if doubtful:
        yield note(f"it accepts output {listed(doubtful)}, which may be right")


def _example(probe: _Probe) -> str:
    return f"such as {quoted(probe.damage.data, 40)} for {probe.test.case.name}"


def _damaged_outputs(subject: Subject) -> list[_Probe]:
    """Of the smallest tests, and of others up to the middle in size, which have more to damage."""
    tests = subject.smallest_tests(max(TESTS, len(subject.tests) // 2))
    tests = tests[:: -(-len(tests) // TESTS)]
    outputs = subject.builds.engine.stage("answering", tests, lambda r, t: _right(subject, r, t))
    pairs = [pair for pair in zip(tests, outputs, strict=True) if len(pair[1]) <= LARGEST]
    shape = Shape.of([output for _, output in pairs])
    return [_Probe(t, one) for t, output in pairs for one in damaged(output, shape, is_input=False)]


def _right(subject: Subject, runner: Runner, test: Test) -> bytes:
    """An accepted solution's output, since an answer file need not be one."""
    if not subject.accepted:
        return content_of(Output.of_file(test.answer.path), raw=False)
    program = subject.accepted[0].program
    if isinstance(built := subject.builds.solution(program), HandedIn):
        return content_of(Output.of_file(built.files[test.case.name]), raw=False)
    run = runner.run(subject.builds.trial(program).command, test.input.path)
    return content_of(run.stdout, raw=False)


def _directly(subject: Subject, runner: Runner, probe: _Probe) -> CaseResult:
    output = Output(len(probe.damage.data), probe.damage.data)
    return CaseResult.of("", check_output(runner, subject.builds.panel(), probe.test, output))


def _through_a_program(subject: Subject, runner: Runner, probe: _Probe) -> CaseResult:
    builds, source = subject.builds, runner.folder / "damaged.py"
    source.write_text(f"import os\nos.write(1, {probe.damage.data!r})\n")
    program = builds.builder.build(runner, Program(source, "python"), jury=True)
    limits = builds.engine.settings.limits(builds.problem)
    return judge_case(runner, Trial.of(program, limits, builds.panel()), probe.test)
