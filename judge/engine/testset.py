"""Making a problem's tests: reading the stored ones, and generating and answering the others."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from msgspec import Struct

from judge.core.diagnostics import BadInput, Diagnostic, Refusal, Status, error, refuse_if_any_error
from judge.core.limits import Limits
from judge.core.problem import Case
from judge.core.run import Output
from judge.core.verdict import Verdict
from judge.engine.builds import Builds
from judge.engine.folders import empty_folder
from judge.engine.trial import Test, Trial
from judge.formats.listing import files_below
from judge.languages.executable import Executable
from judge.languages.language import CompileError
from judge.parsing.text import chunks, normalised_chunks
from judge.sandbox.runner import Runner
from judge.store.blobs import Blob, digest_of
from judge.store.cache import fingerprint

Inputs = list[tuple[Case, Blob]]


class _Recipe(Struct, frozen=True):
    """A run whose standard output is wanted as a file."""

    executable: Executable
    limits: Limits
    args: tuple[str, ...]
    stdin: Blob | None
    complain: Callable[[str], Diagnostic]
    file: str | None = None
    """Or else the file of this name that it writes."""


def make_inputs(builds: Builds) -> Inputs:
    problem = builds.problem
    limits = builds.engine.settings.jury_limits(problem)
    recipes = {}
    for case in problem.cases:
        if generation := case.generation:
            complain = partial(_generator_failed, builds, case)
            generator = builds.jury(generation.generator)
            recipes[case.name] = _Recipe(
                generator, limits, generation.args, None, complain, generation.file
            )
    blobs = _stored(builds, {c.name: c.input for c in problem.cases if not c.generation})
    blobs |= _cook(builds, "generating tests", recipes)
    return [(case, blobs[case.name]) for case in problem.cases]


def make_answers(builds: Builds, inputs: Inputs, status: Status) -> list[Test]:
    """Stored answers where there are any, and the reference's for the rest."""
    blobs = _stored(builds, {case.name: case.answer for case, _ in inputs if case.has_answer})
    blobs |= ask_reference(builds, [pair for pair in inputs if not pair[0].has_answer], status)
    return [Test(case, blob, blobs[case.name], files_fingerprint(case)) for case, blob in inputs]


def files_fingerprint(case: Case) -> str:
    if not case.rubric.files:
        return ""
    return fingerprint(sorted((n, digest_of(path)) for n, path in files_below(case.rubric.files)))


def ask_reference(builds: Builds, inputs: Inputs, status: Status) -> dict[str, Blob]:
    """The reference's output by test. If it fails, the refusal has this status."""
    reference = builds.problem.reference
    if not inputs or reference is None:
        return {}
    trial = answering_trial(builds, inputs[0][0].name, status)

    def failed_on(case: Case, cause: str) -> Diagnostic:
        return error(f"on {case.name}, the reference {cause}", file=reference.path, status=status)

    if builds.problem.interactor:
        return _by_interaction(builds, trial, inputs, failed_on)
    recipes = {
        case.name: _Recipe(trial.solution, trial.limits, (), blob, partial(failed_on, case))
        for case, blob in inputs
    }
    return _cook(builds, "writing answers", recipes)


def _by_interaction(
    builds: Builds, trial: Trial, inputs: Inputs, failed_on: Callable[[Case, str], Diagnostic]
) -> dict[str, Blob]:
    engine = builds.engine
    outputs = engine.remembered(fingerprint("talks", trial.solution.key, trial.jury.key), str)
    nothing = engine.blobs.adopt(os.devnull, raw=True)

    def answer(runner: Runner, job: tuple[Case, Blob]) -> Blob:
        test = Test(*job, nothing)
        if blob := engine.blobs.find(outputs.get(test.key)):
            return blob
        output = talk_for_answer(runner, trial, test)
        if isinstance(output, str):
            raise Refusal([failed_on(test.case, output)])
        blob = _keep(builds, output)
        outputs[test.key] = blob.digest
        return blob

    answers = engine.stage("writing answers", inputs, answer)
    return {case.name: blob for (case, _), blob in zip(inputs, answers, strict=True)}


def talk_for_answer(runner: Runner, trial: Trial, test: Test) -> Output | str:
    """The file that the interactor writes when it talks to the reference, or what went wrong."""
    from judge.engine.interaction import INTERACTOR_OUTPUT, interact

    desk = empty_folder(runner, "passes")
    talk = interact(runner, trial, trial.command, test, test.input.path, desk, alone=False)
    if talk.outcome.verdict is not Verdict.AC:
        return f"gets {talk.outcome.verdict}: {talk.outcome.message}"
    (desk / INTERACTOR_OUTPUT).touch()
    return Output.of_file(desk / INTERACTOR_OUTPUT)


def _keep(builds: Builds, output: Output) -> Blob:
    with output.open() as stream:
        raw = builds.problem.raw_tests
        return builds.engine.blobs.add(chunks(stream) if raw else normalised_chunks(stream))


def answering_trial(builds: Builds, needed_for: str, status: Status) -> Trial:
    """As an author of answers, the reference is a jury program. Its speed is judged elsewhere."""
    reference = builds.problem.reference
    assert reference is not None
    built = builds.solution(reference)
    if isinstance(built, CompileError):
        cause = f"the reference, which {needed_for} needs, does not compile:\n{built}"
        raise Refusal([error(cause, file=reference.path, status=status)])
    if isinstance(built, Refusal):
        raise built
    if not isinstance(built, Executable):
        raise BadInput("the reference must be a program", file=reference.path)
    settings, problem = builds.engine.settings, builds.problem
    jury, own = settings.jury_limits(problem), problem.limits
    limits = Limits(
        max(jury.time, own.time), max(jury.memory, own.memory), max(jury.output, own.output)
    )
    return Trial.of(built, limits, builds.panel())


def _generator_failed(builds: Builds, case: Case, cause: str) -> Diagnostic:
    assert case.generation is not None
    return error(
        f"for {case.name}, `{case.generation.command}` {cause}",
        file=builds.problem.folder / ("problem.yaml" if case.generation.line else "problem.xml"),
        line=case.generation.line,
        status=Status.JUDGE_ERROR,
    )


def _stored(builds: Builds, paths: dict[str, str]) -> dict[str, Blob]:
    blobs = {}
    found: list[Diagnostic] = []
    for name, path in paths.items():
        try:
            blobs[name] = builds.engine.blobs.adopt(path, raw=builds.problem.raw_tests)
        except Refusal as refusal:
            found += refusal.diagnostics
    refuse_if_any_error(found)
    return blobs


def _cook(builds: Builds, label: str, recipes: dict[str, _Recipe]) -> dict[str, Blob]:
    """Reuses outputs where it can. A program that has failed once is not run again."""
    engine, raw = builds.engine, builds.problem.raw_tests
    failures: dict[str, Diagnostic] = {}

    def cook(runner: Runner, recipe: _Recipe) -> Blob | None:
        program, stdin = recipe.executable, recipe.stdin
        outputs = engine.remembered(fingerprint("outputs", program.key, raw), str)
        key = fingerprint(recipe.args, recipe.file, stdin and stdin.digest)
        if (blob := engine.blobs.find(outputs.get(key))) or program.key in failures:
            return blob
        run = runner.run(program.command(recipe.limits, recipe.args), stdin.path if stdin else None)
        if cause := program.complaint(run, recipe.limits):
            failures.setdefault(program.key, recipe.complain(cause))
            return None
        try:
            written = runner.scratch / recipe.file if recipe.file else None
            blob = _keep(builds, Output.of_file(written) if written else run.stdout)
        except FileNotFoundError:
            failures.setdefault(program.key, recipe.complain(f"wrote no file `{recipe.file}`"))
            return None
        except UnicodeError:
            cause = "printed a byte-order mark, but no valid text; set `raw_tests: true` for binary"
            failures.setdefault(program.key, recipe.complain(cause))
            return None
        if stdin is None or stdin.is_intact():
            outputs[key] = blob.digest
        return blob

    blobs: Sequence[Blob | None] = engine.stage(label, list(recipes.values()), cook)
    refuse_if_any_error(failures.values())
    return {name: blob for name, blob in zip(recipes, blobs, strict=True) if blob}
