"""A list of submissions that moves to the disk when it grows."""

from collections.abc import Iterator
from typing import IO

from msgspec.structs import replace

from judge.core.problem import Problem
from judge.core.results import SubmissionResult

MAX_IN_MEMORY = 100


class Spool:
    """A list of results that keeps the first few in memory, and the rest in a temporary file.

    Call `append` for each result, and then iterate over it any number of times.
    """

    def __init__(self) -> None:
        self._first: list[SubmissionResult] = []
        self._file: IO[bytes] | None = None
        self._problems: list[Problem] = []
        """The problem of each result in the file, since results are pickled without theirs."""

    def append(self, submission: SubmissionResult) -> None:
        if len(self._first) < MAX_IN_MEMORY:
            self._first.append(submission)
            return
        # 2 ms and 6 ms, which only a command with very many submissions needs
        import pickle
        import tempfile

        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        self._file.seek(0, 2)
        pickle.dump(replace(submission, problem=None, refusal=None), self._file)
        self._problems.append(submission.problem)

    def __iter__(self) -> Iterator[SubmissionResult]:
        yield from self._first
        if self._file:
            import pickle  # 2 ms, as in `append`

            self._file.seek(0)
            for problem in self._problems:
                yield replace(pickle.load(self._file), problem=problem)
