"""What the client asks of a worker, and what it hears back. Files are named by their hashes."""

from msgspec import Struct

from judge.core.limits import Limits
from judge.core.problem import Rubric
from judge.core.programs import Comparison, Protocol
from judge.core.results import CaseResult
from judge.languages.language import Language, ToolSpec
from judge.languages.staging import Stage
from judge.sandbox.command import Mode, Protections


class Source(Struct, frozen=True):
    """A program, with all that building it takes. It travels as a file."""

    name: str
    language: Language
    stage: Stage


class Role(Struct, frozen=True):
    source: str
    protocol: Protocol


class Setting(Struct, frozen=True):
    """What is the same for all of a problem's jobs. It travels as a file."""

    tools: dict[str, ToolSpec]
    build_time: float | None
    build_memory: int | None
    file_writing: bool
    time_scale: float
    overtime: float
    jury_limits: Limits
    comparison: Comparison | None
    checkers: tuple[Role, ...]
    interactor: Role | None
    static_validator: Role | None
    visualizer: Role | None
    passes: int


class Paper(Struct, frozen=True, array_like=True):
    """A test. Its rubric's `files` is the hash of a map from names to contents."""

    input: str
    answer: str
    rubric: Rubric | None


class Order(Struct, frozen=True):
    code: str
    """The hash of the client's judge."""
    sandbox: Mode
    setting: str
    solution: str
    limits: Limits
    papers: list[Paper]
    draws: bool
    files: list[str]
    """All that it needs."""
    enclosed: bytes | None = None
    """The solution, which no worker can have at its first job."""


class Judged(Struct, frozen=True, tag=True):
    results: list[CaseResult]
    protections: Protections


class Uncompilable(Struct, frozen=True, tag=True):
    message: str


class Missing(Struct, frozen=True, tag=True):
    digests: list[str]


class Unfit(Struct, frozen=True, tag=True):
    """Another worker may do better."""

    cause: str
    language: str | None = None
    """None if the worker is of no use for this problem at all."""


class Failed(Struct, frozen=True, tag=True):
    """Through no fault of the solution's."""

    cause: str


Answer = Judged | Uncompilable | Missing | Unfit | Failed
