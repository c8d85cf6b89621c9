"""Getting a problem's tests ready, for verifying and locking or just for judging."""

from judge.core.diagnostics import Status, refuse_if_any_error
from judge.engine.builds import Builds
from judge.engine.copies import remove_stale_copies, write_copies
from judge.engine.drift import generated_drift
from judge.engine.testset import make_answers, make_inputs
from judge.engine.trial import Test
from judge.engine.validation import Validation
from judge.formats.lockfile import read_lock


def validated_tests(builds: Builds, validation: Validation | None = None) -> list[Test]:
    problem = builds.problem
    for diagnostic in remove_stale_copies(problem, builds.engine.blobs):
        builds.engine.emit(diagnostic)
    inputs = make_inputs(builds)
    write_copies(problem, ((case.input, blob) for case, blob in inputs if case.generation))
    validation = validation or Validation(builds)
    validation.check_inputs(inputs)
    for diagnostic in validation.check_probes():
        builds.engine.emit(diagnostic)
    tests = make_answers(builds, inputs, Status.FAILED)
    write_copies(problem, ((t.case.answer, t.answer) for t in tests if t.case.generation))
    return tests


def trusted_tests(builds: Builds) -> list[Test]:
    """Refuses generated data that differs from the lock. Stored tests are the user's business."""
    problem = builds.problem
    tests = make_answers(builds, make_inputs(builds), Status.JUDGE_ERROR)
    if not all(test.case.is_stored for test in tests):
        lock = read_lock(problem.lock)
        refuse_if_any_error([] if lock is None else generated_drift(problem, tests, lock))
    generated = [test for test in tests if test.case.generation]
    write_copies(problem, ((test.case.input, test.input) for test in generated))
    write_copies(problem, ((test.case.answer, test.answer) for test in generated))
    return tests
