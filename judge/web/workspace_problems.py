"""The workspace's problems, read afresh for each request, and never from outside it."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from judge.core.diagnostics import BadInput, Refusal, StrPath
from judge.core.limits import KIB
from judge.core.paths import stays_within
from judge.core.problem import Problem
from judge.core.selection import is_sample
from judge.core.wording import printable, quoted
from judge.formats.loading import LoadedProblem, load_problem
from judge.formats.workspace import Workspace
from judge.parsing.text import normalised
from judge.parsing.yaml_files import YamlReader
from judge.store.cache import Cache, default_location

MAX_SAMPLE_BYTES = 16 * KIB
MAX_SAMPLES = 20


class NoSuchProblem(BadInput):
    """The workspace has no problem with the requested id."""


class Sample(Struct, frozen=True):
    """A sample test as a problem's page shows it. `is_whole` is False if it was cut short."""

    input: str
    answer: str | None
    is_whole: bool


class WorkspaceProblems:
    """Lists and loads the workspace's problems by id, for the server.

    A problem's id here is the name of its folder, or that of its archive without the ending. The
    ending stays if two problems would otherwise have the same id.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._reader = YamlReader()

    def paths(self) -> dict[str, Path]:
        home = self.workspace.home
        inside = [path for path in self.workspace.problems if stays_within(path, home)]
        short = {path: path.name if path.is_dir() else path.stem for path in inside}
        shares = Counter(short.values())
        return {printable(id if shares[id] == 1 else path.name): path for path, id in short.items()}

    def load(self, id: str) -> LoadedProblem:
        path = self.paths().get(id)
        if path is None:
            raise NoSuchProblem(f"there is no problem {quoted(id)}")
        return self._load(path)

    def _load(self, path: Path) -> LoadedProblem:
        if path.is_dir():
            return load_problem(path, self._reader)
        cache = Cache(default_location())
        try:
            return load_problem(path, self._reader, cache)
        finally:
            cache.close()

    def load_all(self) -> dict[str, Problem | Refusal]:
        """Every problem by its id or, for one that does not load, the reason."""
        problems: dict[str, Problem | Refusal] = {}
        for id, path in self.paths().items():
            try:
                problems[id] = self._load(path).problem
            except Refusal as refusal:
                problems[id] = refusal
        return problems

    def may_read(self, problem: Problem, path: StrPath) -> bool:
        """Whether the server may show a file: it must be in the workspace or the problem's folder.

        The second case is for an archive, whose files are unpacked into the cache.
        """
        return stays_within(path, self.workspace.home) or stays_within(path, problem.files.folder)

    def samples(self, problem: Problem) -> list[Sample]:
        cases = [c for g in problem.groups for c in problem.tests_of(g) if is_sample(g, c)]
        samples = []
        for case in cases[:MAX_SAMPLES]:
            given, answer = (
                self._start_of(problem, path) for path in (case.input_file, case.answer_file)
            )
            is_whole = max(len(given or ""), len(answer or "")) < MAX_SAMPLE_BYTES
            if given is not None:
                samples.append(Sample(given, answer or None, is_whole))
        return samples

    def _start_of(self, problem: Problem, path: str | None) -> str | None:
        if not (path and Path(path).is_file() and self.may_read(problem, path)):
            return None
        try:
            with open(path, "rb") as file:
                return printable(normalised(file.read(MAX_SAMPLE_BYTES)))
        except (OSError, UnicodeError):
            return None
