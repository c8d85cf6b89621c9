"""One confined run of a language's build command."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from judge.core.run import Run, Stop, find_fault
from judge.core.verdict import Verdict
from judge.core.wording import beginning, printable
from judge.languages import cpython, special
from judge.languages.executable import environment
from judge.languages.language import PLACEHOLDER, CompileError, Language, fill
from judge.languages.toolchains import Toolchain
from judge.sandbox.command import Command
from judge.sandbox.runner import Runner

MAX_WARNINGS = 20
MAX_WARNING_WIDTH = 300


class Compiler(Struct, frozen=True):
    """A language with its installed toolchain, whose build command `run` runs in the sandbox."""

    language: Language
    toolchain: Toolchain
    readable: tuple[str, ...]
    fast_flags: tuple[str, ...] = ()
    shared_folder: Path | None = None
    """Where the compiler keeps a cache of its own."""

    def run(
        self,
        runner: Runner,
        folder: Path,
        sources: Sequence[str],
        *,
        binary: str = "main",
        guard: Sequence[str] = (),
        include: Sequence[str] = (),
    ) -> list[str]:
        """Compiles the sources in `folder`, and gives the warnings. Raises CompileError.

        Absolute include folders are made readable.
        """
        language, limits = self.language, self.language.build_limits
        if checked := self._warm_syntax_check(runner, folder, (*sources, *guard)):
            return self._warnings(checked, folder)
        values: dict[str, str | Sequence[str]] = {
            "dir": str(folder),
            "source": sources,
            "binary": binary,
            "guard": guard,
            "includes": [f"-I{path}" for path in include],
            "fast": self.fast_flags,
            "cache": str(self.shared_folder),
        }
        run = runner.run(
            Command(
                argv=self.toolchain.resolve(fill(language.build, values)),
                env=environment(self.toolchain, language.build_env, values),
                readable=(*self.readable, *filter(os.path.isabs, include)),
                cpu_time=limits.time,
                wall_time=limits.wall_time,
                memory=limits.memory,
                output=limits.output,
                may_fork=True,
                is_build_script=language.id == special.SCRIPTS.id,
                cwd=str(folder),
                writable=tuple(str(path) for path in (folder, self.shared_folder) if path),
            )
        )
        fault = find_fault(run, limits, language.runtime)
        if fault is None:
            return self._warnings(run, folder)
        text = beginning(_output_of(run, folder), lines=60)
        if fault.verdict is not Verdict.RTE or run.stopped_by is not Stop.NONE or not text:
            text = f"the compiler {fault.message}\n{text}".strip()
        raise CompileError(text)

    def _warnings(self, run: Run, folder: Path) -> list[str]:
        lines = printable(_output_of(run, folder)).splitlines()
        found = (line for line in lines if any(re.search(p, line) for p in self.language.warnings))
        return list(dict.fromkeys(line[:MAX_WARNING_WIDTH] for line in found))[:MAX_WARNINGS]

    def _warm_syntax_check(self, runner: Runner, folder: Path, names: Sequence[str]) -> Run | None:
        """Python's build, if the fork server could do it. Only a cold one may fail it."""
        language, limits = self.language, self.language.build_limits
        warm = cpython.warm_start(language, limits.time)
        has_placeholders = any(map(PLACEHOLDER.search, language.env.values()))
        if warm is None or has_placeholders or not cpython.has_usual_syntax_check(language):
            return None
        command = Command(
            argv=self.toolchain.resolve(["python3", cpython.SYNTAX_CHECK, *names]),
            env=environment(self.toolchain, language.env, {}),
            readable=(*self.readable, cpython.SYNTAX_CHECK),
            cpu_time=limits.time,
            wall_time=limits.wall_time,
            memory=limits.memory,
            output=limits.output,
            needs_shared_memory=True,
            warm=warm,
            cwd=str(folder),
            writable=(str(folder),),
        )
        run = runner.run(command)
        return None if find_fault(run, limits, language.runtime) else run


def _output_of(run: Run, folder: Path) -> bytes:
    return (run.stdout.head + run.stderr).replace(os.fsencode(f"{folder}/"), b"")
