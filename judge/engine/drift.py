"""How tests differ from their lock."""

from collections.abc import Iterator

from judge.core.diagnostics import Diagnostic, Status, error
from judge.core.problem import Problem
from judge.engine.trial import Test
from judge.formats.lockfile import Lock, Locked
from judge.store.blobs import Blob

_FIX = "undo the change, or run `judge lock {}` if it is meant"


def generated_drift(problem: Problem, tests: list[Test], lock: Lock) -> list[Diagnostic]:
    """Nothing may be judged while there is any."""
    return list(_drift(problem, [test for test in tests if not test.case.is_stored], lock))


def stored_drift(problem: Problem, tests: list[Test], lock: Lock) -> list[Diagnostic]:
    found = list(_drift(problem, [test for test in tests if test.case.is_stored], lock))
    names = {test.case.name for test in tests}
    for name in lock if problem.complete else ():
        if name not in names:
            found.append(
                _changed(problem, f"{name} is in the lock, but is gone", str(problem.lock))
            )
    for case in (test.case for test in tests):
        if case.name in lock and not case.has_answer and not case.generation:
            found.append(_changed(problem, f"{case.name}: its locked answer is gone", case.answer))
    return found


def reference_drift(problem: Problem, answers: dict[str, Blob], lock: Lock) -> list[Diagnostic]:
    """`answers` are the reference's, for stored tests whose answers it once wrote."""
    changed = [name for name, answer in answers.items() if answer.digest != lock[name].answer]
    return [_reference_changed(problem, name) for name in changed]


def _drift(problem: Problem, tests: list[Test], lock: Lock) -> Iterator[Diagnostic]:
    for test in tests:
        if found := _difference(problem, test, lock.get(test.case.name)):
            yield found


def _difference(problem: Problem, test: Test, locked: Locked | None) -> Diagnostic | None:
    case = test.case
    if locked is None:
        return _changed(problem, f"{case.name} is not in the lock", case.input)
    if test.input.digest != locked.input:
        if case.generation:
            cause = f"{case.name}: `{case.generation.command}` no longer prints the locked input"
            return _changed(problem, cause, str(case.generation.generator.path))
        return _changed(problem, f"{case.name}: the input differs from the lock", case.input)
    if test.answer.digest == locked.answer:
        return None
    if case.has_answer:
        return _changed(problem, f"{case.name}: the answer differs from the lock", case.answer)
    return _reference_changed(problem, case.name)


def _reference_changed(problem: Problem, name: str) -> Diagnostic:
    cause = f"{name}: the reference no longer prints the locked answer"
    return _changed(problem, cause, str(problem.reference.path) if problem.reference else None)


def _changed(problem: Problem, cause: str, file: str | None) -> Diagnostic:
    return error(cause, _FIX.format(problem.id), file, status=Status.FAILED)
