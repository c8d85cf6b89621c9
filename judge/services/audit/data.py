"""Auditing the test data for duplicate tests, and for generators that are not deterministic."""

import time
from collections.abc import Iterator
from hashlib import sha256

from judge.core.diagnostics import Diagnostic, note
from judge.core.testcases import Group, TestCase
from judge.core.wording import counted
from judge.engine.plan import PreparedTest
from judge.engine.running.making import NoOutput, generated_input
from judge.sandbox.runner import Runner
from judge.services.audit.context import AuditContext, finding
from judge.services.inputs.tester import content_of


def duplicates(context: AuditContext) -> Iterator[Diagnostic]:
    """Reports each test that needlessly has the same input as an earlier one."""
    problem = context.problem
    group_of = {name: group for group in problem.groups for name in group.tests}
    requirements = problem.requirements()

    def is_needless(group: Group, earlier: Group) -> bool:
        """Whether a test in `group` adds nothing by repeating one in `earlier`.

        A group with points of its own needs its own tests, unless it requires the other.
        """
        return group is earlier or not group.points or earlier.name in requirements[group.name]

    seen: dict[object, list[TestCase]] = {}
    for test in (test for test in context.tests if not test.settings.is_static):
        case, settings = test.case, test.settings
        key = (test.input.digest, test.files_key, settings.args, settings.checker_args)
        alike = seen.setdefault(key, [])
        twins = (one for one in alike if is_needless(group_of[case.name], group_of[one.name]))
        if twin := next(twins, None):
            generation = case.generation
            fix = (
                f"change or remove `{generation.command}`"
                if generation
                else "remove one of the two"
            )
            yield finding(f"{case.name} has the same input as {twin.name}", fix, case.input_file)
        alike.append(case)
    yield note(f"{counted(len(seen), 'different input')} in {counted(len(context.tests), 'test')}")


def repeatability(context: AuditContext) -> Iterator[Diagnostic]:
    """Reports each generator that prints something else when it is run again."""
    programs, raw = context.programs, context.problem.policy.raw_tests
    generated = [test for test in context.tests if test.case.generation]

    def repeats(runner: Runner, test: PreparedTest) -> bool:
        generation = test.case.generation
        assert generation is not None
        generator = programs.jury_executable(generation.generator)
        try:
            output = generated_input(runner, generator, programs.jury_limits, generation)
        except NoOutput:
            return False
        return sha256(content_of(output, raw)).hexdigest() == test.input.digest

    if generated:
        time.sleep(1 - time.time() % 1)  # a seed taken from the clock must have changed
    results = context.engine.map("generating again", generated, repeats)
    nondeterministic = {
        test.case.generation.generator: test.case.generation
        for test, is_same in zip(generated, results, strict=True)
        if test.case.generation and not is_same
    }
    for generator, generation in nondeterministic.items():
        fix = "seed it from its arguments alone, as `kit.Random()` does"
        yield finding(
            f"`{generation.command}` prints something else each time", fix, generator.path
        )
    if generated:
        yield note(f"{sum(results):,} of {counted(len(generated), 'generated test')} repeat")
