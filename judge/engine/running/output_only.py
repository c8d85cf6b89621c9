"""Judging one test of a submission that is output files, and not a program."""

from msgspec.structs import replace

from judge.checkers.protocols import JuryExecutable
from judge.core.diagnostics import JudgeError
from judge.core.results import Outcome, TestResult
from judge.core.run import Output
from judge.core.verdict import Verdict
from judge.core.wording import beginning, size
from judge.engine.plan import OutputPlan, PreparedTest
from judge.engine.running.checking import check_output, judge_error
from judge.engine.running.drawing import draw
from judge.formats.outputs import missing_output
from judge.languages.executable import Executable
from judge.sandbox.runner import Runner


def judge_output_file(
    runner: Runner,
    plan: OutputPlan[Executable],
    test: PreparedTest,
    visualizer: JuryExecutable | None,
) -> TestResult:
    name, limit = test.name, plan.limits.output
    if name not in plan.files:
        if name in plan.optional:
            return TestResult(name, Verdict.SKIPPED)
        return TestResult(name, Verdict.WA, message=missing_output(name))
    try:
        output = Output.of_file(plan.files[name])
        if output.size > limit:
            outcome = Outcome(Verdict.OLE, f"the file is over the output limit, {size(limit)}")
        else:
            outcome = check_output(runner, plan.jury, test, output)
    except (JudgeError, OSError) as failure:
        return judge_error(test, failure)
    result = TestResult.of(name, outcome, beginning(output.head, lines=12, width=100))
    if visualizer and outcome.verdict.is_about_output:
        return replace(result, picture=draw(runner, visualizer, test, output))
    return result
