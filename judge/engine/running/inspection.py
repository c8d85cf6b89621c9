"""What is kept of a run for a person to look at. None of it bears on a verdict."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from judge.core.results import Outcome, TestResult
from judge.core.run import Output
from judge.core.verdict import Verdict
from judge.core.wording import beginning
from judge.engine.plan import PreparedTest

_LINES, _WIDTH = 12, 100
_UNCHECKED_LINES, _UNCHECKED_WIDTH = 40, 300


class Inspection(Struct, frozen=True):
    """What a user wants to see of a solution's runs, besides the excerpts of a failure."""

    shows_stderr: bool = False
    """Whether standard error, and any transcript, are kept for the tests that pass too."""
    keep: Callable[[Output], str] | None = None
    """Copies an output to a file that lasts, and gives its path, or "" if there is no room."""


def with_output(
    result: TestResult, outcome: Outcome, output: Output, test: PreparedTest, wanted: Inspection
) -> TestResult:
    """A result that is not AC, with what explains it of the output."""
    shape = (_UNCHECKED_LINES, _UNCHECKED_WIDTH) if result.is_unchecked else (_LINES, _WIDTH)
    result = replace(result, output=beginning(output.head, *shape))
    is_whole = output.size == len(output.head) and "..." not in result.output
    if outcome.place or (not is_whole and result.verdict in (Verdict.WA, Verdict.RTE)):
        from judge.checkers.passages import last_passage, passages  # 3 ms, with the comparisons

        if result.verdict is Verdict.RTE:
            result = replace(result, output_passage=last_passage(output))
        else:
            got, expected = passages(outcome, output, test.answer)
            result = replace(result, output_passage=got, answer_passage=expected)
    if wanted.keep and (result.output_passage or not is_whole):
        return replace(result, output_file=wanted.keep(output))
    return result
