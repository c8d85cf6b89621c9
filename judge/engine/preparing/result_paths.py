"""Putting paths that open from the current folder into the messages of a result.

Results are stored without those paths, because they may be read again from another folder.
"""

from msgspec.structs import replace

from judge.core.programs import JuryProgram
from judge.core.results import Picture, SubmissionResult, TestResult
from judge.core.verdict import Verdict
from judge.engine.plan import JudgePlan, Plan
from judge.languages.origins import with_origins
from judge.languages.source import StagedSource


def with_original_paths(
    result: SubmissionResult,
    plan: Plan[StagedSource],
    visualizer: JuryProgram[StagedSource] | None,
) -> SubmissionResult:
    """The result of `plan`, with each file of its programs named by the path it was read from."""
    own: dict[str, str] = {}
    if isinstance(plan, JudgePlan):
        own = (plan.tool.program.files.origins if plan.tool else {}) | plan.solution.files.origins

    def located(test: TestResult) -> TestResult:
        if visualizer and test.picture and test.picture.fault:
            fault = with_origins(test.picture.fault, visualizer.program.files.origins)
            test = replace(test, picture=Picture(fault=fault))
        if test.verdict is Verdict.RTE:
            test = replace(test, message=with_origins(test.message, own))
        elif test.verdict is Verdict.JE:
            blame = test.message.partition("\n")[0]  # this line names the program that failed
            origins = next((p.files.origins for p in plan.jury.programs if p.name in blame), {})
            test = replace(test, message=with_origins(test.message, origins))
        return replace(test, stderr=with_origins(test.stderr, own)) if test.stderr else test

    return replace(
        result,
        message=with_origins(result.message, own),
        warnings=tuple(with_origins(line, own) for line in result.warnings),
        groups=tuple(replace(g, tests=tuple(map(located, g.tests))) for g in result.groups),
    )
