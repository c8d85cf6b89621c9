"""Finding the tests that are missing: inputs that tell a surviving mutant from its original."""

import shlex
from collections.abc import Iterator
from functools import partial

from judge.core.diagnostics import Diagnostic, note, warning
from judge.core.verdict import Verdict
from judge.core.wording import beginning, counted, printable, shown
from judge.engine.events import StageStarted
from judge.sandbox.runner import Runner
from judge.services.audit.context import AuditContext, finding
from judge.services.audit.corpus import Corpus, CorpusInput
from judge.services.audit.mutants import Mutant, MutationRun, Survivor
from judge.services.inputs.keeping import folder_for, save_test
from judge.services.inputs.search import Deadline, first_found
from judge.services.inputs.tester import Attempt, InputTester, is_failure
from judge.services.shrinking.shrinker import Shrinker

MUTATION_SHARE = 0.6
"""The fraction of the time budget for judging mutants on the tests.

The rest, with whatever that leaves unused, goes to finding inputs that kill the survivors.
"""
ROUNDS = (range(24), range(24, 96), range(96, 256))
"""The numbers of the inputs in each round. Every survivor gets one round before any gets more."""
SHRINK_SECONDS = 5.0
MAX_LISTED = 10


def check(context: AuditContext) -> Iterator[Diagnostic]:
    """Reports the missing tests that mutation testing finds, and the mutants that nothing kills."""
    problem, deadline = context.problem, Deadline(context.seconds)
    mutation_run = MutationRun(context)
    if not mutation_run.mutants:
        yield note("no accepted solution in Python, C or C++ has anything to change")
        return
    alive = mutation_run.run(Deadline(context.seconds * MUTATION_SHARE))
    survivors = list(alive)
    missing_tests: list[dict[str, object]] = []
    if alive and not problem.is_output_only:
        tester = InputTester(context.prepared)
        if not (corpus := Corpus(context, tester)).has_sources:
            cause = f"no input could be made to try {counted(len(alive), 'surviving mutant')} on"
            yield warning(cause, "add `stress` generators, or a validator")
        for attempt, killed in _missing_tests(tester, corpus, alive, deadline):
            diagnostic, facts = _missing_test_finding(context, tester, attempt, killed)
            missing_tests.append(facts)
            yield diagnostic

    for survivor in survivors:
        context.programs.builder.discard(survivor.plan.solution)

    built = mutation_run.killed + len(survivors)
    tried = built + mutation_run.unbuilt
    yield note(f"the tests kill {mutation_run.killed:,} of {counted(built, 'mutant')}")
    if tried < len(mutation_run.mutants):
        yield note(
            f"{len(mutation_run.mutants) - tried:,} more were not tried; --seconds gives more time"
        )
    for survivor in alive[:MAX_LISTED]:
        yield note(f"possibly equivalent: {survivor.mutant}")
    if len(alive) > MAX_LISTED:
        yield note(f"and {len(alive) - MAX_LISTED:,} more like these, which --json lists")
    context.facts["mutants"] = {
        "total": len(mutation_run.mutants),
        "tried": tried,
        "killed": mutation_run.killed,
        "possibly_equivalent": [str(survivor.mutant) for survivor in alive],
        "missing_tests": missing_tests,
    }


def _missing_tests(
    tester: InputTester, corpus: Corpus, alive: list[Survivor], deadline: Deadline
) -> Iterator[tuple[Attempt, list[Mutant]]]:
    """New inputs that kill survivors, each with the mutants that it kills.

    Those survivors are removed from `alive`.
    """
    engine = tester.prepared.engine
    for numbers in ROUNDS if corpus.has_sources else ():
        candidates = corpus.candidates(numbers, deadline) if alive else []
        for survivor in list(alive):
            if survivor not in alive or deadline.has_passed:
                continue
            engine.emit(StageStarted(f"stressing {survivor.mutant.original.name}", len(candidates)))
            if not (
                found := first_found(
                    engine, candidates, partial(_tells_apart, tester, survivor), deadline
                )
            ):
                continue
            candidate, attempt = _shrunk(tester, corpus, survivor, *found)
            others = [other for other in alive if other is not survivor]
            killed = [survivor, *_killed_by(tester, candidate, others)]
            alive[:] = [other for other in alive if other not in killed]
            yield attempt, [one.mutant for one in killed]


def _shrunk(
    tester: InputTester,
    corpus: Corpus,
    survivor: Survivor,
    candidate: CorpusInput,
    attempt: Attempt,
) -> tuple[CorpusInput, Attempt]:
    """The input shrunk, if a validator or a kit generator can keep it valid, or else unchanged.

    It is to become a test, so it must not break the constraints.
    """
    if not (tester.has_validator or (candidate.generated and candidate.generated.choices)):
        return candidate, attempt
    shrinker = Shrinker(tester, survivor.plan, attempt, SHRINK_SECONDS)
    smallest = shrinker.shrink(corpus.generators, candidate.generated)
    small = CorpusInput(smallest.input, smallest.answer, None)
    with tester.prepared.engine.pool.runner() as runner:
        return _tells_apart(tester, survivor, runner, small) or (candidate, attempt)


def _killed_by(
    tester: InputTester, candidate: CorpusInput, survivors: list[Survivor]
) -> list[Survivor]:
    outcomes = tester.prepared.engine.map(
        "trying other mutants", survivors, lambda r, s: _tells_apart(tester, s, r, candidate)
    )
    return [survivor for survivor, outcome in zip(survivors, outcomes, strict=True) if outcome]


def _tells_apart(
    tester: InputTester, survivor: Survivor, runner: Runner, candidate: CorpusInput
) -> tuple[CorpusInput, Attempt] | None:
    """The input and the mutant's attempt, if the mutant fails on it and the original passes."""
    attempt = tester.attempt(runner, survivor.plan, candidate.data, candidate.answer)
    if not is_failure(attempt.result) or attempt.result.verdict is Verdict.JE:
        return None
    original = tester.prepared.programs.built_plan(survivor.mutant.original.program)
    is_right = (
        tester.attempt(runner, original, candidate.data, candidate.answer).result.verdict
        is Verdict.AC
    )
    return (candidate, attempt) if is_right else None


def _missing_test_finding(
    context: AuditContext, tester: InputTester, attempt: Attempt, killed: list[Mutant]
) -> tuple[Diagnostic, dict[str, object]]:
    problem, first = context.problem, killed[0]
    folder = folder_for(context.prepared.loaded, attempt.input)
    file = folder / f"audit-{folder.name}.in"
    save_test(file, attempt.input, attempt.answer)
    group = tester.group_for(attempt.input)
    place = problem.files.testdata / group
    fix = f"mkdir -p {shlex.quote(shown(place))} && " * (not place.is_dir())
    fix += f"cp {shlex.quote(shown(folder))}/audit-* {shlex.quote(shown(place))}"
    fix += f" && judge lock {shlex.quote(problem.id)}" if problem.files.lock else ""
    others = f", like {counted(len(killed) - 1, 'other change')}" if killed[1:] else ""
    cause = (
        f"changing {first.change} passes every test{others}, "
        f"but gets {attempt.result.verdict} on:\n{beginning(attempt.input, lines=8, width=100)}"
    )
    return finding(cause, fix, first.original.program.path, first.line), {
        "input": printable(attempt.input[: 1 << 16]),
        "input_file": printable(shown(file)),
        "group": group,
        "kills": list(map(str, killed)),
    }
