"""Running a Python solution before its syntax is checked, where the check would be half the work.

A run that exits with 0 proves that the source compiles. Only after any other is the check needed,
to tell CE from a failure. Without the check, each run compiles the source itself, so this pays
only for very few tests.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from judge.core.results import TestResult
from judge.core.tasks import Batch
from judge.core.verdict import Verdict
from judge.engine.plan import JudgePlan, Plan, PreparedTest
from judge.languages import cpython
from judge.languages.source import Source

MAX_TESTS = 3


def without_syntax_check(
    plan: Plan[Source], tests: Sequence[PreparedTest]
) -> JudgePlan[Source] | None:
    """The plan with a solution that has no build, or None if its check must come first."""
    if not (isinstance(plan, JudgePlan) and isinstance(plan.jury.task, Batch)):
        return None
    source = plan.solution
    if len(tests) > MAX_TESTS or any(test.settings.is_static for test in tests):
        return None
    is_run_as_usual = cpython.warm_start(source.language, plan.limits.time) is not None
    if not (is_run_as_usual and cpython.has_usual_syntax_check(source.language)):
        return None
    language = replace(source.language, build=())
    return replace(plan, solution=Source.of(source.name, language, source.files, is_jury=False))


def proves_syntax(result: TestResult) -> bool:
    return result.verdict is Verdict.AC or result.verdict.is_about_output
