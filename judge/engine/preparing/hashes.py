"""How tests differ from the hashes that their package lists."""

from collections.abc import Iterable, Iterator

from judge.core.diagnostics import Diagnostic, Status, error
from judge.core.problem import Problem
from judge.engine.plan import PreparedTest


def hash_mismatches(problem: Problem, tests: Iterable[PreparedTest]) -> Iterator[Diagnostic]:
    """An error for each test that is not the one its package means. Nothing may be judged on it."""
    for test in tests if problem.files.hashes else ():
        case, reference = test.case, problem.authoring.reference
        declared = problem.whole.tests.get(test.name)
        if test.name not in problem.hashes or not declared or declared.input != case.input:
            continue  # it is one of the user's own
        given, answer = problem.hashes[test.name]
        if test.input.digest != given and case.generation:
            what, file = f"what `{case.generation.command}` prints", case.generation.generator.path
            yield _mismatch(problem, test, what, str(file))
        elif test.input.digest != given:
            yield _mismatch(problem, test, "the input", case.input_file)
        elif test.answer.digest != answer:
            yield _mismatch(problem, test, "the answer", str(reference.path) if reference else None)


def _mismatch(problem: Problem, test: PreparedTest, what: str, file: str | None) -> Diagnostic:
    assert problem.files.hashes is not None
    cause = f"{test.name}: {what} does not have the hash in {problem.files.hashes.name}"
    fix = "restore the problem's files, or update the hashes with the package's own tool"
    return error(cause, fix, file, status=Status.FAILED)
