"""How a task's tests are to be made, and its subtasks: what gen/GEN or gen/cases.gen lists."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from judge.core.programs import Program
from judge.formats.cms.folder import TaskFolder
from judge.languages.reading import read_source
from judge.parsing import values


@dataclass(frozen=True)
class PlannedTest:
    """A test to make: with a generator and its arguments, or as a copy of a file."""

    line: int
    generator: Program | None = None
    args: tuple[str, ...] = ()
    copy: str | None = None


@dataclass
class Subtask:
    """A subtask, whose tests are known by their numbers in the whole task."""

    points: float
    tests: list[int] = field(default_factory=list)
    name: str = ""
    included: list[int] = field(default_factory=list)
    """The tests of the subtasks that it depends on, which count here too."""
    validator_args: tuple[str, ...] | None = None
    """What follows the input's path, if not the subtask's number."""


class TestPlan:
    """Collects the `tests` and `subtasks` of one file, while its reader goes through `lines`.

    There may be none of either. Errors are reported at the current line.
    """

    def __init__(self, task: TaskFolder, file: str) -> None:
        self.file = file
        self.tests: list[PlannedTest] = []
        self.subtasks: list[Subtask] = []
        self.validator: Program | None = None
        self.line = 0
        self._task = task
        self._dependencies: list[tuple[int, str, int]] = []

    def lines(self) -> Iterator[str]:
        """Yields each line. After the last, the subtasks get the tests that they depend on."""
        path = self._task.file(self.file)
        text = read_source(path).decode(errors="surrogateescape") if path else ""
        for number, line in enumerate(text.split("\n"), 1):
            self.line = number
            if "\0" in line:
                self.error("this line has a NUL character", "remove it")
            else:
                yield line.strip()
        self._include_dependencies()

    def error(self, cause: str, fix: str = "") -> None:
        self._task.error(cause, fix, self.file, self.line)

    def add_test(
        self, generator: Program | None = None, args: tuple[str, ...] = (), copy: str | None = None
    ) -> None:
        if self.subtasks:
            self.subtasks[-1].tests.append(len(self.tests))
        self.tests.append(PlannedTest(self.line, generator, args, copy))

    def start_subtask(self, points: str) -> None:
        if self.tests and not self.subtasks:
            self.error("the tests above this are in no subtask", "start one before them")
        self.subtasks.append(Subtask(0.0))
        try:
            self.subtasks[-1].points = values.number(points)
        except values.Invalid as invalid:
            self.error(invalid.cause, invalid.fix)

    def name_subtask(self, name: str) -> None:
        if not re.fullmatch(r"\S+", name) or any(other.name == name for other in self.subtasks):
            self.error("a subtask's name must be one word, which no other has", "rename it")
        elif self.is_in_subtask():
            self.subtasks[-1].name = name

    def depend_on(self, names: list[str]) -> None:
        if self.is_in_subtask():
            self._dependencies += [(len(self.subtasks) - 1, name, self.line) for name in names]

    def is_in_subtask(self) -> bool:
        """Whether a subtask has been started. If none has, that is an error."""
        if not self.subtasks:
            self.error("this line is in no subtask", "start one before it")
        return bool(self.subtasks)

    def _include_dependencies(self) -> None:
        """Subtasks may depend on later ones, and on each other. `*` stands for all of them."""
        direct: list[list[int]] = [[] for _ in self.subtasks]
        for index, name, line in self._dependencies:
            found = [i for i, other in enumerate(self.subtasks) if name in ("*", other.name)]
            if not found:
                self._task.error(f"no subtask is called `{name}`", "", self.file, line)
            direct[index] += found
        for index, subtask in enumerate(self.subtasks):
            reached = [index]
            for other in reached:
                reached += set(direct[other]).difference(reached)
            subtask.included = [test for i in reached[1:] for test in self.subtasks[i].tests]
