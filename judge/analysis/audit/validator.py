"""Showing damaged input to the validators."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from judge.analysis.audit.damage import BINARY, LARGEST, Damage, Shape, damaged
from judge.analysis.audit.subject import Subject, finding
from judge.analysis.rig import as_blob
from judge.core.diagnostics import Diagnostic, JudgeError, note, warning
from judge.core.wording import counted, quoted
from judge.engine.trial import Test
from judge.engine.validation import validation
from judge.sandbox.runner import Runner

TESTS = 4
PATIENCE = 3.0
"""A huge count may keep a validator busy for ever, which is no acceptance."""


def check(subject: Subject) -> Iterator[Diagnostic]:
    problem, engine = subject.builds.problem, subject.builds.engine
    validators = [replace(v, limits=replace(v.limits, time=PATIENCE)) for v in subject.validators]
    if not validators:
        fix = "add one, so that no test can break the constraints"
        yield warning(f"{problem.id} has no validator", fix)
        return
    tests = [test for test in subject.smallest_tests(100) if test.input.size <= LARGEST]
    texts = [Path(test.input.path).read_bytes() for test in tests]
    largest = sorted(subject.tests, key=lambda test: test.input.size)[-TESTS:]
    shape = Shape.of([*texts, *(_start_of(test) for test in largest if test not in tests)])
    probes = [
        (test, damage)
        for test, text in list(zip(tests, texts, strict=True))[:: max(1, len(tests) // TESTS)]
        for damage in damaged(text, shape, is_input=True)
        if damage.is_certain and not (problem.raw_tests and damage.data == BINARY)
    ]

    def is_accepted(runner: Runner, probe: tuple[Test, Damage]) -> bool:
        given = as_blob(runner, "damaged.in", probe[1].data).path
        try:
            return not any(
                validator.objection(runner.run(validation(runner, validator, probe[0].case), given))
                for validator in validators
            )
        except JudgeError:
            return False

    results = engine.stage("damaging inputs", probes, is_accepted)
    rejected = {probe[1].name for probe, ok in zip(probes, results, strict=True) if not ok}
    for name, (test, damage) in {probe[1].name: probe for probe in reversed(probes)}.items():
        if name not in rejected:
            cause = f"it accepts input {name}, such as {quoted(damage.data)} for {test.case.name}"
            fix = "read every value with its bounds, and reject anything left over"
            yield finding(cause, fix, problem.validators[0].program.path)
    yield note(f"rejects {results.count(False):,} of {counted(len(probes), 'damaged input')}")


def _start_of(test: Test) -> bytes:
    with test.input.open() as file:
        return file.read(LARGEST).rstrip(b"-.")
