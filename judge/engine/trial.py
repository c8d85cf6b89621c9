"""What one test of one submission consists of."""

from msgspec import Struct
from msgspec.structs import replace

from judge.checkers.protocols import Helper
from judge.core.limits import KILL_FACTOR, Limits
from judge.core.problem import PLAIN, Case
from judge.core.programs import Comparison
from judge.core.results import Outcome
from judge.languages.executable import Executable
from judge.sandbox.command import Command
from judge.store.blobs import Blob
from judge.store.cache import fingerprint


class Test(Struct, frozen=True):
    case: Case
    input: Blob
    answer: Blob
    files: str = ""
    """A fingerprint of the files that come with it."""

    @property
    def key(self) -> str:
        """The same for tests that must get the same results."""
        key = self.input.digest[:32] + self.answer.digest[:32]
        return key if self.case.rubric is PLAIN else fingerprint(key, self.case.rubric, self.files)

    def is_intact(self) -> bool:
        return self.input.is_intact() and self.answer.is_intact()


class Jury(Struct, frozen=True):
    """All that has a say in a verdict."""

    comparison: Comparison | None
    checkers: tuple[Helper, ...] = ()
    interactor: Helper | None = None
    static_validator: Helper | None = None
    passes: int = 1

    @property
    def helpers(self) -> list[Helper]:
        return [h for h in (*self.checkers, self.interactor, self.static_validator) if h]

    @property
    def key(self) -> tuple[object, ...]:
        roles = (len(self.checkers), bool(self.interactor))
        return self.comparison, self.passes, roles, [helper.key for helper in self.helpers]


class Trial(Struct, frozen=True):
    """All that is the same for each test of one submission."""

    solution: Executable
    limits: Limits
    jury: Jury
    command: Command
    file_writing: bool = True
    outcomes: dict[str, Outcome] | None = None
    """What the checkers have said of outputs before, if that may be used again."""
    visualizer: Helper | None = None
    """To draw an output that is not right."""

    @classmethod
    def of(
        cls,
        solution: Executable,
        limits: Limits,
        jury: Jury,
        *,
        overtime: float = KILL_FACTOR,
        file_writing: bool = True,
    ) -> "Trial":
        return cls(
            solution, limits, jury, solution.command(limits, overtime=overtime), file_writing
        )

    def within(self, limits: Limits, *, overtime: float = KILL_FACTOR) -> "Trial":
        return replace(
            self, limits=limits, command=self.solution.command(limits, overtime=overtime)
        )
