"""Tests that are there twice, and generators that do not repeat."""

import time
from collections.abc import Iterator
from hashlib import sha256

from judge.analysis.audit.subject import Subject, finding
from judge.analysis.rig import content_of
from judge.core.diagnostics import Diagnostic, note
from judge.core.problem import Case, Group
from judge.core.run import Output
from judge.core.wording import counted
from judge.engine.trial import Test
from judge.sandbox.runner import Runner


def duplicates(subject: Subject) -> Iterator[Diagnostic]:
    problem = subject.builds.problem
    group_of = {case.name: group for group in problem.groups for case in group.cases}
    requirements = problem.requirements()

    def is_needless(group: Group, earlier: Group) -> bool:
        """A group with points of its own needs its own tests, unless it requires the other."""
        return group is earlier or not group.points or earlier.name in requirements[group.name]

    seen: dict[object, list[Case]] = {}
    for test in (test for test in subject.tests if not test.case.rubric.is_static):
        case, rubric = test.case, test.case.rubric
        key = (test.input.digest, test.files, rubric.args, rubric.checker_args)
        alike = seen.setdefault(key, [])
        twins = (one for one in alike if is_needless(group_of[case.name], group_of[one.name]))
        if twin := next(twins, None):
            made = case.generation
            fix = f"change or remove `{made.command}`" if made else "remove one of the two"
            yield finding(f"{case.name} has the same input as {twin.name}", fix, case.input)
        alike.append(case)
    yield note(f"{counted(len(seen), 'different input')} in {counted(len(subject.tests), 'test')}")


def repeatability(subject: Subject) -> Iterator[Diagnostic]:
    builds = subject.builds
    limits = builds.engine.settings.jury_limits(builds.problem)
    generated = [test for test in subject.tests if test.case.generation]

    def repeats(runner: Runner, test: Test) -> bool:
        made = test.case.generation
        assert made is not None
        run = runner.run(builds.jury(made.generator).command(limits, made.args))
        written = runner.scratch / (made.file or "")
        output = Output.of_file(written) if written.is_file() else run.stdout
        return sha256(content_of(output, builds.problem.raw_tests)).hexdigest() == test.input.digest

    if generated:
        time.sleep(1 - time.time() % 1)  # a seed taken from the clock must have changed
    results = builds.engine.stage("generating again", generated, repeats)
    unsteady = {
        test.case.generation.generator: test.case.generation
        for test, is_same in zip(generated, results, strict=True)
        if test.case.generation and not is_same
    }
    for generator, made in unsteady.items():
        fix = "seed it from its arguments alone, as `kit.Random()` does"
        yield finding(f"`{made.command}` prints something else each time", fix, generator.path)
    if generated:
        yield note(f"{sum(results):,} of {counted(len(generated), 'generated test')} repeat")
