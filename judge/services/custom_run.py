"""Custom invocation: running a solution on an input that the user supplies."""

from msgspec import Struct
from msgspec.structs import replace

from judge.checkers.protocols import JuryExecutable
from judge.core.diagnostics import BadInput
from judge.core.hints import with_hints
from judge.core.limits import KIB
from judge.core.programs import Program
from judge.core.results import TestResult
from judge.core.run import Output, find_fault
from judge.core.tasks import has_single_output
from judge.core.verdict import Verdict
from judge.core.wording import both_ends, points, printable
from judge.engine.engine import Engine
from judge.engine.plan import JudgePlan, PreparedTest
from judge.engine.preparing.prepare import prepare
from judge.engine.preparing.prepared import PreparedProblem, TestData
from judge.engine.running.checking import check_output
from judge.engine.running.drawing import draw
from judge.engine.running.folders import saved
from judge.engine.running.making import NoOutput
from judge.engine.running.solution import run_solution
from judge.formats.loading import LoadedProblem
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.sandbox.runner import Runner
from judge.services.inputs.tester import InputTester, check_takes_inputs, with_reference

MAX_SHOWN_BYTES = 16 * KIB
REFERENCE_SECONDS = 10.0


class CustomRun(Struct, frozen=True):
    """The result of a run on the user's own input, with the reference's answer if it gave one."""

    result: TestResult
    """The run's result. The verdict is SKIPPED if it ended well but its output was not checked."""
    answer: str | None = None


def run_on_input(engine: Engine, loaded: LoadedProblem, program: Program, data: bytes) -> CustomRun:
    """Runs the solution on `data`, and checks the output if the input is valid and answered."""
    loaded = replace(loaded, problem=with_reference(loaded.problem))
    with prepare(engine, loaded, [program], TestData.NONE) as prepared:
        check_takes_inputs(prepared.problem)
        try:
            plan = prepared.programs.built_plan(program)
        except CompileError as failure:
            return CustomRun(TestResult("", Verdict.CE, message=str(failure)))
        tester, visualizer = InputTester(prepared), _visualizer(prepared)
        with engine.pool.runner() as runner:
            answer, unchecked_reason = _answer(runner, tester, data)
            if not has_single_output(prepared.problem.task):
                if unchecked_reason:
                    raise BadInput(unchecked_reason, "write it as the problem's tests are written")
                return CustomRun(tester.attempt(runner, plan, data, answer).result)
            result = _run(
                runner, plan, tester.test(runner, data, answer), visualizer, unchecked_reason
            )
    return CustomRun(result, None if answer is None else _excerpt(answer))


def _visualizer(prepared: PreparedProblem) -> JuryExecutable | None:
    programs, source = prepared.programs, prepared.visualizer
    if source is None:
        return None
    return JuryExecutable.of(source.map(programs.executable), programs.jury_limits)


def _answer(runner: Runner, tester: InputTester, data: bytes) -> tuple[bytes | None, str | None]:
    """The input's answer, or else the reason why an output for it cannot be checked."""
    if objection := tester.objection(runner, data):
        return None, objection
    try:
        return tester.answer(runner, data, REFERENCE_SECONDS), None
    except NoOutput as failure:
        return None, f"the reference {failure}"


def _run(
    runner: Runner,
    plan: JudgePlan[Executable],
    test: PreparedTest,
    visualizer: JuryExecutable | None,
    unchecked_reason: str | None,
) -> TestResult:
    """Runs and checks the solution, keeping the output and the picture even if it is accepted."""
    run = run_solution(runner, plan, test)
    output = Output.of_file(saved(runner, run.stdout))
    with output.open() as stream:
        text = _excerpt(stream.read(MAX_SHOWN_BYTES + 1))
    stderr = both_ends(plan.solution.stderr_of(run), lines=40)
    result = TestResult(
        "", Verdict.SKIPPED, 0, run.cpu_time, run.wall_time, run.memory, "", text, stderr
    )
    if fault := find_fault(run, plan.limits, plan.solution.language.runtime):
        return replace(
            result,
            verdict=fault.verdict,
            message=f"{with_hints(fault.message, run)}\n{unchecked_reason or ''}".strip(),
        )
    if unchecked_reason:
        return replace(result, message=unchecked_reason)
    outcome = check_output(runner, plan.jury, test, output)
    picture = draw(runner, visualizer, test, output) if visualizer else None
    message = with_hints(outcome.message, run) if outcome.verdict.failed else outcome.message
    if outcome.points is not None:
        message = f"score {points(outcome.points)}\n{message}".strip()
    return replace(result, verdict=outcome.verdict, message=message, picture=picture)


def _excerpt(data: bytes) -> str:
    return printable(data[:MAX_SHOWN_BYTES]) + "\n..." * (len(data) > MAX_SHOWN_BYTES)
