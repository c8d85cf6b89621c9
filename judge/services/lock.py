"""Writing missing answers and the lock. An answer that the user wrote is never overwritten."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Diagnostic, Status, error, note, refuse_if_any_error
from judge.core.problem import Problem
from judge.core.verdict import Verdict
from judge.core.wording import counted, shown
from judge.engine.engine import Engine
from judge.engine.plan import PreparedTest
from judge.engine.preparing.drift import is_written_by_reference
from judge.engine.preparing.prepare import prepare
from judge.engine.preparing.prepared import PreparedProblem, TestData
from judge.engine.running.judging import TestJudge
from judge.formats.loading import LoadedProblem
from judge.formats.lockfile import (
    Lock,
    Locked,
    PendingAnswers,
    changed_constants,
    encode_lock,
    has_constants,
    read_lock,
)
from judge.parsing.text import chunks
from judge.services.repeatability import unrepeatable
from judge.store.atomic import replacing, write_atomically
from judge.store.blobs import Blob


def lock_problem(engine: Engine, loaded: LoadedProblem) -> None:
    """Stores the reference's answers and the hashes of all tests, and emits what has changed."""
    problem, reference = loaded.problem, loaded.problem.authoring.reference
    if (path := problem.files.lock) is None:
        cause = "only a problem in the judge's own format has a lock"
        raise BadInput(cause, file=problem.files.folder)
    pending = PendingAnswers(path)
    interrupted, old = pending.read(), read_lock(path) or {}
    with prepare(engine, loaded, [reference] if reference else [], TestData.VALIDATED) as prepared:
        tests = prepared.tests
        refuse_if_any_error(unrepeatable(prepared, _worth_repeating(tests, old))[0])
        by_reference = [
            (test.case, test.input)
            for test in tests
            if is_written_by_reference(test, old)
            or test.answer.digest in interrupted.get(test.name, ())
        ]
        refreshed = prepared.maker.ask_reference(by_reference, Status.FAILED)
        prepared.maker.check_reference_prints(refreshed.values(), Status.FAILED)
        user_answered = {t.name: t for t in tests if t.case.has_answer and t.name not in refreshed}
        _check_reference(prepared, list(user_answered.values()))

    updated = [replace(test, answer=refreshed.get(test.name, test.answer)) for test in tests]
    new = {test.name: _locked(test, by_user=test.name in user_answered) for test in updated}
    encoded, moved = encode_lock(new, problem.constants), changed_constants(path, problem.constants)
    is_same = list(new.items()) == list(old.items()) and has_constants(path, problem.constants)
    stored = [
        (before, after.answer)
        for before, after in zip(tests, updated, strict=True)
        if before.case.answer_file and not (before.case.generation or before.name in user_answered)
    ]
    to_write = [(t, answer) for t, answer in stored if not _has_stored(t, answer)]
    with _uninterrupted():
        if to_write:
            pending.write({t.name: [t.answer.digest, answer.digest] for t, answer in stored})
        for test, answer in to_write:
            _store_answer(engine, problem, test, answer)
        if not is_same:
            write_atomically(path, encoded)
        pending.remove()
    state = f"{shown(path)} {'unchanged' if is_same else 'written'}: {counted(len(new), 'test')}"
    for line in (*moved, *_changes(old, new), state):
        engine.emit(note(line))


def _worth_repeating(tests: list[PreparedTest], old: Lock) -> list[PreparedTest]:
    """The generated tests that the lock lacks, and the smallest test of each generator."""
    by_size = sorted(tests, key=lambda test: -test.input.size)
    smallest = {t.case.generation.generator: t.name for t in by_size if t.case.generation}
    locked = {(name, entry.input) for name, entry in old.items() if name not in smallest.values()}
    return [test for test in tests if (test.name, test.input.digest) not in locked]


def _locked(test: PreparedTest, *, by_user: bool) -> Locked:
    command = test.case.generation.command if test.case.generation else None
    return Locked(
        test.input.digest, test.answer.digest, "user" if by_user else "reference", command
    )


def _check_reference(prepared: PreparedProblem, tests: list[PreparedTest]) -> None:
    """Refuses if the reference is not accepted on these tests, whose answers are the user's."""
    tests = [test for test in tests if test.case.answer != os.devnull]
    if not tests or not prepared.problem.authoring.reference:
        return
    plan = prepared.programs.reference_plan(tests[0].name, Status.FAILED)
    judge = TestJudge(plan.map(prepared.programs.executable))
    errors: list[Diagnostic] = []
    results = prepared.engine.map("checking answers", tests, judge.judge)
    for test, result in zip(tests, results, strict=True):
        if result.verdict is not Verdict.AC:
            cause = f"{test.name}: the reference gets {result.verdict} on your answer"
            fix = "correct one of the two, or delete the answer to have the reference write it"
            status = Status.JUDGE_ERROR if result.verdict is Verdict.JE else Status.FAILED
            errors.append(
                error(f"{cause}: {result.message}", fix, test.case.answer_file, status=status)
            )
    refuse_if_any_error(errors)


def _has_stored(test: PreparedTest, answer: Blob) -> bool:
    return test.case.has_answer and test.answer.digest == answer.digest


def _store_answer(engine: Engine, problem: Problem, test: PreparedTest, answer: Blob) -> None:
    case, path = test.case, test.case.answer_file
    assert path is not None
    if case.has_answer:
        now = engine.blobs.adopt(path, raw=problem.policy.raw_tests)
        is_untouched = now.digest == test.answer.digest
    else:
        is_untouched = not os.path.lexists(path)
    if not is_untouched:
        raise BadInput("this answer was saved while the lock was made", "run again", path)
    with replacing(Path(path)) as stored, answer.open() as stream:
        stored.writelines(chunks(stream))
    engine.emit(note(f"wrote {shown(path)}"))


def _changes(old: Lock, new: Lock) -> Iterator[str]:
    def with_command(name: str, locked: Locked) -> str:
        return f"{name} ({locked.command})" if locked.command else name

    if old:
        for name, locked in new.items():
            if name not in old:
                yield f"added {with_command(name, locked)}"
            elif locked.input != old[name].input:
                yield f"changed the input of {name}"
            elif locked.answer != old[name].answer:
                yield f"changed the answer of {name}"
        yield from (f"removed {with_command(name, old[name])}" for name in old if name not in new)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Defers signals, so that the answers and the lock that records them are written together."""
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
