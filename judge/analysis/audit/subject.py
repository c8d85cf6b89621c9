"""The problem under audit, with what every check starts from."""

from msgspec import Struct

from judge.checkers.protocols import Helper
from judge.core.diagnostics import Diagnostic, Status, StrPath, error
from judge.core.results import Submission
from judge.engine.builds import Builds
from judge.engine.trial import Test
from judge.formats.loading import Loaded


class Subject(Struct, frozen=True):
    builds: Builds
    loaded: Loaded
    tests: list[Test]
    validators: list[Helper]
    accepted: list[Submission]
    """The solutions that are meant to be right, and are."""
    too_slow: list[Submission]
    """Those that are meant to run out of time."""
    seconds: float
    """The budget for mutants."""
    facts: dict[str, object]
    """What the checks have to add to the JSON report."""

    def smallest_tests(self, count: int) -> list[Test]:
        tests = (test for test in self.tests if not test.case.rubric.is_static)
        return sorted(tests, key=lambda test: test.input.size + test.answer.size)[:count]


def finding(message: str, fix: str, file: StrPath | None, line: int | None = None) -> Diagnostic:
    return error(message, fix, file, line, Status.FAILED)
