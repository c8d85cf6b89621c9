"""Writing missing answers and the lock. An answer that is the user's is never written to."""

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
from judge.engine.builds import Builds
from judge.engine.case import judge_case
from judge.engine.engine import Engine
from judge.engine.events import ProblemEnded, ProblemStarted
from judge.engine.preparation import validated_tests
from judge.engine.testset import answering_trial, ask_reference
from judge.engine.trial import Test
from judge.formats.loading import Loaded
from judge.formats.lockfile import Lock, Locked, encode_lock, read_lock
from judge.parsing.text import chunks
from judge.store.atomic import replacing, write_atomically
from judge.store.blobs import Blob


def written_by_reference(test: Test, lock: Lock) -> bool:
    """Whether the judge stored this answer, and nobody has edited it since."""
    locked = lock.get(test.case.name)
    if locked is None or not test.case.has_answer:
        return False
    return locked.answer_by == "reference" and locked.answer == test.answer.digest


def lock_problem(engine: Engine, loaded: Loaded) -> None:
    problem = loaded.problem
    engine.emit(ProblemStarted(problem, engine.settings.limits(problem), ()))
    with engine.reporting():
        if problem.lock is None:
            raise BadInput(
                "only a problem in the judge's own format has a lock", file=problem.folder
            )
        old = read_lock(problem.lock) or {}
        builds = Builds(engine, loaded)
        builds.prepare(jury=problem.jury, solutions=filter(None, [problem.reference]))
        tests = validated_tests(builds)
        ours = [(test.case, test.input) for test in tests if written_by_reference(test, old)]
        refreshed = ask_reference(builds, ours, Status.FAILED)
        users = [test for test in tests if test.case.has_answer and test.case.name not in refreshed]
        _hold_reference_against(builds, users)

        updates = {test.case.name: _updated(test, refreshed.get(test.case.name)) for test in tests}
        user_names = {test.case.name for test in users}
        new = {name: _entry(test, name in user_names) for name, test in updates.items()}
        encoded = encode_lock(new)
        with _uninterrupted():
            for test in tests:
                _store_answer(builds, test, updates[test.case.name])
            if list(new.items()) != list(old.items()):
                write_atomically(problem.lock, encoded)
        for line in _changes(problem, old, new):
            engine.emit(note(line))
    engine.emit(ProblemEnded())


def _updated(test: Test, answer: Blob | None) -> Test:
    return replace(test, answer=answer) if answer else test


def _entry(test: Test, by_user: bool) -> Locked:
    command = test.case.generation.command if test.case.generation else None
    return Locked(
        test.input.digest, test.answer.digest, "user" if by_user else "reference", command
    )


def _hold_reference_against(builds: Builds, tests: list[Test]) -> None:
    tests = [test for test in tests if test.case.answer != os.devnull]
    if not tests or not builds.problem.reference:
        return
    trial = answering_trial(builds, tests[0].case.name, Status.FAILED)
    results = builds.engine.stage("checking answers", tests, lambda r, t: judge_case(r, trial, t))
    found: list[Diagnostic] = []
    for test, result in zip(tests, results, strict=True):
        if result.verdict is not Verdict.AC:
            cause = f"{result.name}: the reference gets {result.verdict} on your answer"
            fix = "correct one of the two, or delete the answer to have the reference write it"
            status = Status.JUDGE_ERROR if result.verdict is Verdict.JE else Status.FAILED
            found.append(error(f"{cause}: {result.message}", fix, test.case.answer, status=status))
    refuse_if_any_error(found)


def _store_answer(builds: Builds, before: Test, after: Test) -> None:
    case = before.case
    if case.generation or (case.has_answer and before.answer.digest == after.answer.digest):
        return
    if case.has_answer:
        now = builds.engine.blobs.adopt(case.answer, raw=builds.problem.raw_tests)
        untouched = now.digest == before.answer.digest
    else:
        untouched = not os.path.lexists(case.answer)
    if not untouched:
        raise BadInput("this answer was saved while the lock was made", "run again", case.answer)
    with replacing(Path(case.answer)) as stored, after.answer.open() as answer:
        stored.writelines(chunks(answer))
    builds.engine.emit(note(f"wrote {shown(case.answer)}"))


def _changes(problem: Problem, old: Lock, new: Lock) -> Iterator[str]:
    if old:
        for name, entry in new.items():
            if name not in old:
                yield f"added {name}"
            elif entry.input != old[name].input:
                yield f"changed the input of {name}"
            elif entry.answer != old[name].answer:
                yield f"changed the answer of {name}"
        yield from (f"removed {name}" for name in old if name not in new)
    state = "unchanged" if old == new else "written"
    yield f"{shown(str(problem.lock))} {state}: {counted(len(new), 'test')}"


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """The answers and the lock that records them are written together, or not at all."""
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
