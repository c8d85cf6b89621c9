"""How tests differ from their lock."""

from collections.abc import Iterator

from judge.core.diagnostics import Diagnostic, Status, StrPath, error
from judge.core.problem import Problem
from judge.engine.plan import PreparedTest
from judge.formats.lockfile import Lock, Locked
from judge.store.blobs import Blob

_FIX = "undo the change, or run `judge lock {}` if it is meant"


def is_written_by_reference(test: PreparedTest, lock: Lock) -> bool:
    """Whether the judge stored this answer, and nobody has edited it since."""
    locked = lock.get(test.name)
    if locked is None or not test.case.has_answer:
        return False
    return locked.answer_by == "reference" and locked.answer == test.answer.digest


def generated_drift(problem: Problem, tests: list[PreparedTest], lock: Lock) -> list[Diagnostic]:
    """How generated inputs and answers differ from the lock. Nothing may be judged on those."""
    return list(_drift(problem, [test for test in tests if not test.case.is_stored], lock))


def stored_drift(problem: Problem, tests: list[PreparedTest], lock: Lock) -> list[Diagnostic]:
    """How stored tests differ from the lock, and which locked ones are gone."""
    found = list(_drift(problem, [test for test in tests if test.case.is_stored], lock))
    names = {test.name for test in tests}
    for name in lock if problem.is_whole else ():
        if name not in names:
            found.append(
                _changed(problem, f"{name} is in the lock, but is gone", problem.files.lock)
            )
    for case in (test.case for test in tests):
        if case.name in lock and not case.has_answer and not case.generation:
            found.append(
                _changed(problem, f"{case.name}: its locked answer is gone", case.answer_file)
            )
    return found


def reference_drift(problem: Problem, answers: dict[str, Blob], lock: Lock) -> list[Diagnostic]:
    """The stored answers that the reference once wrote, and now gives other `answers` for."""
    changed = [name for name, answer in answers.items() if answer.digest != lock[name].answer]
    return [_reference_changed(problem, name) for name in changed]


def _drift(problem: Problem, tests: list[PreparedTest], lock: Lock) -> Iterator[Diagnostic]:
    for test in tests:
        if found := _difference(problem, test, lock.get(test.name)):
            yield found


def _difference(problem: Problem, test: PreparedTest, locked: Locked | None) -> Diagnostic | None:
    case = test.case
    if locked is None:
        return _changed(problem, f"{case.name} is not in the lock", case.input_file)
    if test.input.digest != locked.input:
        if case.generation:
            cause = f"{case.name}: `{case.generation.command}` no longer prints the locked input"
            return _changed(problem, cause, case.generation.generator.path)
        return _changed(problem, f"{case.name}: the input differs from the lock", case.input_file)
    if test.answer.digest == locked.answer:
        return None
    if case.has_answer:
        return _changed(problem, f"{case.name}: the answer differs from the lock", case.answer_file)
    return _reference_changed(problem, case.name)


def _reference_changed(problem: Problem, name: str) -> Diagnostic:
    reference = problem.authoring.reference
    cause = f"{name}: the reference no longer prints the locked answer"
    return _changed(problem, cause, reference.path if reference else None)


def _changed(problem: Problem, cause: str, file: StrPath | None) -> Diagnostic:
    return error(cause, _FIX.format(problem.id), file, status=Status.FAILED)
