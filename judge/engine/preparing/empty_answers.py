"""A reference that prints nothing, whose empty answers would let wrong solutions pass."""

from collections.abc import Sequence

from msgspec.structs import replace

from judge.core.diagnostics import Diagnostic, Status, error
from judge.core.problem import Problem
from judge.core.wording import listed
from judge.store.blobs import Blob

MAX_BLANK_BYTES = 4096
MAX_NAMED_FILES = 5


def is_blank(answer: Blob) -> bool:
    """Whether an answer has no token in it."""
    if answer.size > MAX_BLANK_BYTES:
        return False
    with answer.open() as stream:
        return not stream.read().strip()


def expects_printed_answers(problem: Problem) -> bool:
    """Whether the problem has a reference, and its standard output is the answer."""
    has_reference = problem.authoring.reference is not None
    return has_reference and problem.needs_answers and not problem.task.interactor


def printed_nothing(
    problem: Problem, where: str, files: Sequence[str], status: Status, *, may_be_meant: bool
) -> Diagnostic:
    """The complaint about a reference that printed nothing `where`, and wrote these files.

    It is only a warning if there are no files, and if the problem has a checker, which may need no
    answers, or the caller has seen another sign that empty answers `may_be_meant`.
    """
    reference = problem.authoring.reference
    assert reference is not None
    cause = f"the reference printed nothing {where}"
    fix = "have it print its answer to standard output"
    if files:
        names = [f"`{name}`" for name in files[:MAX_NAMED_FILES]]
        names += ["more"] if len(files) > MAX_NAMED_FILES else []
        cause += f", and wrote {listed(names, 'and')} instead"
    complaint = error(cause, fix, reference.path, status=status)
    if not files and (may_be_meant or problem.checking.checkers):
        fix += ", unless empty answers are meant"
        return replace(complaint, level="warning", status=Status.OK, fix=fix)
    return complaint
