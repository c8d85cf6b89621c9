"""A whole stress test: preparing the problem, searching, and saving what was found."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Diagnostic, Refusal, Status, error, note
from judge.core.programs import Generation, Program
from judge.core.results import GroupResult, SubmissionResult
from judge.core.selection import with_other_tests
from judge.core.wording import shown
from judge.engine.engine import Engine
from judge.engine.plan import JudgePlan
from judge.engine.preparing.prepare import prepare
from judge.engine.preparing.prepared import PreparedProblem, TestData
from judge.formats.loading import LoadedProblem
from judge.languages.debugging import debugging_terms
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.services.inputs.generating import Generators
from judge.services.inputs.keeping import answer_path, folder_for, save_test
from judge.services.inputs.tester import InputTester, check_takes_inputs, with_reference
from judge.services.stress.search import Budget, Failure, StressSearch, Unanswered


class StressRequest(Struct, frozen=True):
    """What to stress, with which reference and generators, and for how long."""

    program: Program
    brute: Program | None = None
    """A right solution to use instead of the problem's reference."""
    commands: Sequence[Generation] = ()
    """Generator commands to use instead of the problem's."""
    first_seed: int = 1
    budget: Budget = Budget()
    save_as: Path | None = None


class Counterexample(Struct, frozen=True):
    """An input on which the solution fails, saved both as it was generated and shrunk."""

    failure: Failure
    result: SubmissionResult
    """The solution's result, on a problem whose only test is the shrunk input."""
    original_file: Path
    shrunk_file: Path
    is_validated: bool
    group: str | None
    """The group that could take the input as a test, if the problem's tests can be added to."""


class StressResult(Struct, frozen=True):
    """How many inputs were tried, and what ended the search if its budget did not."""

    runs: int
    different: int
    seconds: float
    counterexample: Counterexample | None = None
    reference_failure: Diagnostic | None = None


def stress(engine: Engine, loaded: LoadedProblem, request: StressRequest) -> StressResult:
    """Runs a stress test, and saves the input on which the solution or the reference fails."""
    _check_free(request.save_as)
    problem = with_reference(loaded.problem, request.brute)
    reference, commands = problem.authoring.reference, request.commands or problem.authoring.stress
    check_takes_inputs(problem)
    if problem.needs_answers and not reference:
        fix = "name a right solution with --brute, or as `reference` in problem.yaml"
        raise BadInput("there is nothing to compare the solution with", fix)
    if not commands:
        fix = "add --gen 'gen.py {seed}', or `stress` in problem.yaml"
        raise BadInput("there is no generator to make inputs", fix)

    if request.program.debug:
        language = loaded.catalog.language_of(request.program)
        engine.emit(note(f"debugging: {debugging_terms(language)}"))
    solutions = list(filter(None, [request.program, reference]))
    with prepare(engine, replace(loaded, problem=problem), solutions, TestData.NONE) as prepared:
        tester, plan = InputTester(prepared), _built_plan(prepared, request.program)
        search = StressSearch(tester, Generators(prepared, commands, request.first_seed), plan)
        outcome = search.run(request.budget)
        result = StressResult(search.runs, search.different, search.seconds)
        if isinstance(outcome, Unanswered):
            return replace(result, reference_failure=_reference_failure(prepared.loaded, outcome))
        return replace(result, counterexample=outcome and _saved(tester, request, plan, outcome))


def _check_free(target: Path | None) -> None:
    if target is None:
        return
    for path in filter(os.path.lexists, (target, answer_path(target))):
        raise BadInput("this exists already", "give --save a new name", path)
    folder = next(filter(os.path.lexists, target.parents))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise BadInput("this is not a writable folder", "give --save another path", folder)


def _built_plan(prepared: PreparedProblem, program: Program) -> JudgePlan[Executable]:
    try:
        return prepared.programs.built_plan(program)
    except CompileError as failure:
        cause = f"this does not compile:\n{failure}"
        raise Refusal([error(cause, file=program.path, status=Status.FAILED)]) from None


def _reference_failure(loaded: LoadedProblem, unanswered: Unanswered) -> Diagnostic:
    path, reference = (
        folder_for(loaded, unanswered.generated.data) / "original.in",
        loaded.problem.authoring.reference,
    )
    save_test(path, unanswered.generated.data, None)
    cause = f"on {shown(path)}, the reference {unanswered.cause}"
    fix = "correct it, or have the generator make smaller inputs"
    return error(cause, fix, reference.path if reference else None, status=Status.JUDGE_ERROR)


def _saved(
    tester: InputTester, request: StressRequest, plan: JudgePlan[Executable], failure: Failure
) -> Counterexample:
    loaded, original, smallest = tester.prepared.loaded, failure.original, failure.smallest
    folder = folder_for(loaded, original.input + smallest.input)
    original_file, shrunk_file = folder / "original.in", folder / "shrunk.in"
    save_test(original_file, original.input, original.answer)
    case = save_test(shrunk_file, smallest.input, smallest.answer)
    if request.save_as:
        save_test(request.save_as, smallest.input, smallest.answer)

    test = replace(smallest.result, name=case.name)
    problem = with_other_tests(loaded.problem, [case])
    groups = (GroupResult(problem.groups[0].name, test.verdict, None, (test,)),)
    language = plan.solution.language.id
    result = SubmissionResult(
        problem, request.program, language, plan.limits, test.verdict, None, groups
    )
    group = tester.group_for(smallest.input) if problem.files.lock else None
    return Counterexample(failure, result, original_file, shrunk_file, tester.has_validator, group)
