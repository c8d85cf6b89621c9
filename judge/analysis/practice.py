"""Running a solution on an input of the user's own, and saying all that can be said of it."""

from msgspec import Struct
from msgspec.structs import replace

from judge.analysis.rig import NoAnswer, Rig, with_reference
from judge.core.diagnostics import BadInput
from judge.core.limits import KIB
from judge.core.programs import Program
from judge.core.results import CaseResult
from judge.core.run import Output, find_fault
from judge.core.verdict import Verdict
from judge.core.wording import ending, printable
from judge.engine.builds import Builds
from judge.engine.checking import check_output
from judge.engine.drawing import draw
from judge.engine.engine import Engine
from judge.engine.folders import saved
from judge.engine.timing import with_time_limit
from judge.engine.trial import Test, Trial
from judge.formats.loading import Loaded
from judge.languages.language import CompileError
from judge.sandbox.runner import Runner

LONGEST_SHOWN = 16 * KIB
REFERENCE_SECONDS = 10.0


class Practice(Struct, frozen=True):
    result: CaseResult
    """SKIPPED if the run ended well, but nothing could check its output."""
    answer: str | None = None


def practise(engine: Engine, loaded: Loaded, program: Program, data: bytes) -> Practice:
    loaded = with_time_limit(engine, loaded)
    problem = with_reference(loaded.problem)
    builds = Builds(engine, replace(loaded, problem=problem))
    if isinstance(built := builds.solution(program), CompileError):
        return Practice(CaseResult("", Verdict.CE, message=str(built)))
    trial, visualizer = builds.trial(program), builds.visualizer()
    rig, runner = Rig(builds), engine.pool.runner()
    answer = None
    if not (doubt := rig.objection(runner, data)):
        try:
            answer = rig.answer(runner, data, REFERENCE_SECONDS)
        except NoAnswer as failure:
            doubt = f"the reference {failure}"
    if problem.interactor or problem.passes > 1:
        if doubt:
            raise BadInput(doubt, "write it as the problem's tests are written")
        return Practice(rig.attempt(runner, trial, data, answer).result)
    trial = replace(trial, visualizer=visualizer)
    result = _run(runner, trial, rig.test(runner, data, answer), doubt)
    return Practice(result, None if answer is None else _shown(answer))


def _run(runner: Runner, trial: Trial, test: Test, doubt: str | None) -> CaseResult:
    run = runner.run(trial.command, test.input.path)
    output = Output.of_file(saved(runner, run.stdout))
    with output.open() as stream:
        text = _shown(stream.read(LONGEST_SHOWN + 1))
    stderr = ending(trial.solution.stderr_of(run), lines=40)
    ran = CaseResult(
        "", Verdict.SKIPPED, 0, run.cpu_time, run.wall_time, run.memory, "", text, stderr
    )
    if fault := find_fault(run, trial.limits, trial.solution.language.runtime):
        return replace(
            ran, verdict=fault.verdict, message=f"{fault.message}\n{doubt or ''}".strip()
        )
    if doubt:
        return replace(ran, message=doubt)
    outcome = check_output(runner, trial.jury, test, output)
    picture = draw(runner, trial.visualizer, test, output) if trial.visualizer else None
    return replace(ran, verdict=outcome.verdict, message=outcome.message, picture=picture)


def _shown(data: bytes) -> str:
    return printable(data[:LONGEST_SHOWN]) + "\n..." * (len(data) > LONGEST_SHOWN)
