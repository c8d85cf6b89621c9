"""Finding the tests that are missing: inputs that tell a surviving mutant from its original."""

import shlex
from collections.abc import Iterator
from functools import partial

from judge.analysis.audit.corpus import Corpus, Entry
from judge.analysis.audit.mutants import Culling, Mutant, Survivor
from judge.analysis.audit.subject import Subject, finding
from judge.analysis.keeping import folder_for, save_test
from judge.analysis.rig import Attempt, Rig, is_failure
from judge.analysis.search import Deadline, first_found
from judge.analysis.shrinking.shrinker import Shrinker
from judge.core.diagnostics import Diagnostic, note, warning
from judge.core.verdict import Verdict
from judge.core.wording import beginning, counted, printable, shown
from judge.engine.events import StageStarted
from judge.sandbox.runner import Runner

CULLING_SHARE = 0.6
"""Of the budget. The rest, and what is left over, goes to the survivors."""
ROUNDS = (range(24), range(24, 96), range(96, 256))
"""Every survivor sees the first inputs before any sees the later ones."""
SHRINK_SECONDS = 5.0
MOST_LISTED = 10


def check(subject: Subject) -> Iterator[Diagnostic]:
    problem, deadline = subject.builds.problem, Deadline(subject.seconds)
    culling = Culling(subject)
    if not culling.mutants:
        yield note("no accepted solution in Python, C or C++ has anything to change")
        return
    alive = culling.run(Deadline(subject.seconds * CULLING_SHARE))
    survivors = list(alive)
    wanted: list[dict[str, object]] = []
    if alive and not problem.output_only:
        rig = Rig(subject.builds)
        if not (corpus := Corpus(subject, rig)).has_sources:
            cause = f"no input could be made to try {counted(len(alive), 'surviving mutant')} on"
            yield warning(cause, "add `stress` generators, or a validator")
        for attempt, killed in _missing_tests(rig, corpus, alive, deadline):
            diagnostic, facts = _asking_for(subject, rig, attempt, killed)
            wanted.append(facts)
            yield diagnostic

    for survivor in survivors:
        subject.builds.builder.discard(survivor.trial.solution)

    built = culling.killed + len(survivors)
    tried = built + culling.unbuilt
    yield note(f"the tests kill {culling.killed:,} of {counted(built, 'mutant')}")
    if tried < len(culling.mutants):
        yield note(
            f"{len(culling.mutants) - tried:,} more were not tried; --seconds gives more time"
        )
    for survivor in alive[:MOST_LISTED]:
        yield note(f"possibly equivalent: {survivor.mutant}")
    if len(alive) > MOST_LISTED:
        yield note(f"and {len(alive) - MOST_LISTED:,} more like these, which --json lists")
    subject.facts["mutants"] = {
        "total": len(culling.mutants),
        "tried": tried,
        "killed": culling.killed,
        "possibly_equivalent": [str(survivor.mutant) for survivor in alive],
        "missing_tests": wanted,
    }


def _missing_tests(
    rig: Rig, corpus: Corpus, alive: list[Survivor], deadline: Deadline
) -> Iterator[tuple[Attempt, list[Mutant]]]:
    """Takes the survivors that they kill out of `alive`."""
    engine = rig.builds.engine
    for numbers in ROUNDS if corpus.has_sources else ():
        entries = corpus.entries(numbers, deadline) if alive else []
        for survivor in list(alive):
            if survivor not in alive or deadline.has_passed:
                continue
            engine.emit(StageStarted(f"stressing {survivor.mutant.original.name}", len(entries)))
            if not (
                found := first_found(engine, entries, partial(_tells, rig, survivor), deadline)
            ):
                continue
            entry, attempt = _shrunk(rig, corpus, survivor, *found)
            others = [other for other in alive if other is not survivor]
            killed = [survivor, *_killed_by(rig, entry, others)]
            alive[:] = [other for other in alive if other not in killed]
            yield attempt, [one.mutant for one in killed]


def _shrunk(
    rig: Rig, corpus: Corpus, survivor: Survivor, entry: Entry, attempt: Attempt
) -> tuple[Entry, Attempt]:
    """It is to be a test, so it stays as it is unless something vouches for a smaller one."""
    if not (rig.has_validator or (entry.made and entry.made.choices)):
        return entry, attempt
    shrinker = Shrinker(rig, survivor.trial, attempt, SHRINK_SECONDS)
    smallest = shrinker.shrink(corpus.generators, entry.made)
    small = Entry(smallest.input, smallest.answer, None)
    return _tells(rig, survivor, rig.builds.engine.pool.runner(), small) or (entry, attempt)


def _killed_by(rig: Rig, entry: Entry, survivors: list[Survivor]) -> list[Survivor]:
    fates = rig.builds.engine.stage("trying it", survivors, lambda r, s: _tells(rig, s, r, entry))
    return [survivor for survivor, fate in zip(survivors, fates, strict=True) if fate]


def _tells(
    rig: Rig, survivor: Survivor, runner: Runner, entry: Entry
) -> tuple[Entry, Attempt] | None:
    attempt = rig.attempt(runner, survivor.trial, entry.data, entry.answer)
    if not is_failure(attempt.result) or attempt.result.verdict is Verdict.JE:
        return None
    original = rig.builds.trial(survivor.mutant.original.program)
    is_right = rig.attempt(runner, original, entry.data, entry.answer).result.verdict is Verdict.AC
    return (entry, attempt) if is_right else None


def _asking_for(
    subject: Subject, rig: Rig, attempt: Attempt, killed: list[Mutant]
) -> tuple[Diagnostic, dict[str, object]]:
    problem, first = subject.builds.problem, killed[0]
    folder = folder_for(subject.loaded, attempt.input)
    case = save_test(folder / f"audit-{folder.name}.in", attempt.input, attempt.answer)
    group = rig.group_for(subject.builds.engine.pool.runner(), attempt.input)
    place = problem.testdata / group
    fix = f"mkdir -p {shlex.quote(shown(place))} && " * (not place.is_dir())
    fix += f"cp {shlex.quote(shown(folder))}/audit-* {shlex.quote(shown(place))}"
    fix += f" && judge lock {shlex.quote(problem.id)}" if problem.lock else ""
    others = f", like {counted(len(killed) - 1, 'other change')}" if killed[1:] else ""
    cause = (
        f"changing {first.change} passes every test{others}, "
        f"but gets {attempt.result.verdict} on:\n{beginning(attempt.input, lines=8, width=100)}"
    )
    return finding(cause, fix, first.original.program.path, first.line), {
        "input": printable(attempt.input[: 1 << 16]),
        "input_file": printable(shown(case.input)),
        "group": group,
        "kills": list(map(str, killed)),
    }
