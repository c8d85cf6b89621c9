"""What a language is made of, and filling in its commands."""

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import BadInput
from judge.core.limits import GIB, Limits
from judge.core.run import Runtime

PLACEHOLDER = re.compile(r"(?<!\$)\{([a-z_]+)\}")

Values = Mapping[str, str | Sequence[str]]


class MissingToolchain(BadInput):
    """The language is not known, or not installed."""


class CompileError(Exception):
    """Its text is the compiler's output."""


class Guard(Struct, frozen=True):
    """How to start a jury program so that a crash cannot pass for a verdict."""

    files: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    env: dict[str, str] = {}


class Debugging(Struct, frozen=True):
    """What `--debug` adds to a language's commands."""

    checks: str = ""
    """What that amounts to, for people."""
    build: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    env: dict[str, str] = {}


class Language(Struct, frozen=True):
    id: str
    name: str = ""
    extensions: tuple[str, ...] = ()
    shebang: str = ""
    build: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    env: dict[str, str] = {}
    build_env: dict[str, str] = {}
    build_time_limit: float = 30.0
    build_memory_limit: int = 2 * GIB
    fast_flags: tuple[tuple[str, ...], ...] = ()
    precompile: str = ""
    imports: str = ""
    rename: str = ""
    memory_allowance: int = 0
    out_of_memory: tuple[str, ...] = ()
    processes: bool = False
    read: tuple[str, ...] = ()
    guard: Guard = Guard()
    debug: Debugging = Debugging()
    is_debugging: bool = False
    install: str = ""
    self_test: str = ""
    joins_sources: bool = False
    """Whether a folder's sources are all passed to the compiler, and not just the main one."""
    companions: tuple[str, ...] = ()
    """More commands to have on PATH, if they are installed."""
    takes_args: bool = True

    def for_debugging(self) -> "Language":
        return replace(
            self,
            build=(*self.build, *self.debug.build),
            options=(*self.options, *self.debug.options),
            env=self.env | self.debug.env,
            fast_flags=(),
            is_debugging=True,
        )

    @property
    def package_code(self) -> str:
        """What ICPC packages call it."""
        return "python3" if self.id in ("python", "pypy") else self.id

    @property
    def runtime(self) -> Runtime:
        return Runtime(self.memory_allowance, self.out_of_memory)

    @property
    def build_limits(self) -> Limits:
        return Limits(self.build_time_limit, self.build_memory_limit, GIB)

    @property
    def tools(self) -> list[str]:
        """The commands that must be installed."""
        names = [command[0] for command in (self.build, self.run) if command]
        return list(dict.fromkeys(name for name in names if not PLACEHOLDER.match(name)))


class ToolSpec(Struct, frozen=True):
    version: tuple[str, ...] = ("--version",)
    locate: tuple[str, ...] = ()
    after: str = ""
    """What stands before a path in the output of `locate`."""
    otherwise: tuple[str, ...] = ()
    is_script: bool = False
    """Whether being a script is no sign of a wrapper round something that may change."""


def fill(template: Iterable[str], values: Values) -> list[str]:
    """Replaces the placeholders in one pass, so that a value is never taken for one."""
    words: list[str] = []
    for word in template:
        whole = PLACEHOLDER.fullmatch(word)
        if whole and not isinstance(values[whole[1]], str):
            words += values[whole[1]]
        else:
            words.append(PLACEHOLDER.sub(lambda match: _joined(values[match[1]]), word))
    return words


def _joined(value: str | Sequence[str]) -> str:
    return value if isinstance(value, str) else " ".join(value)
