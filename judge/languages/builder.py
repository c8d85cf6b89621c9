"""Turning a program into an executable, through a cache that goes by content."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock

from msgspec.structs import replace

from judge.core.diagnostics import JudgeError
from judge.core.limits import Limits
from judge.core.programs import Packaging, Program
from judge.core.wording import quoted
from judge.languages import folders, jvm, special
from judge.languages.catalog import Catalog
from judge.languages.compiler import Compiler
from judge.languages.executable import Executable
from judge.languages.language import CompileError, Language, MissingToolchain
from judge.languages.precompiled import precompiled_header, tuned
from judge.languages.staging import Stage, read_source, stage
from judge.languages.toolchains import Toolchains
from judge.sandbox import access
from judge.sandbox.runner import Runner
from judge.store.cache import Cache, fingerprint
from judge.store.tables import Tables

_MAIN_CLASS = ".main-class"


class Builder:
    def __init__(
        self,
        catalog: Catalog,
        cache: Cache,
        tables: Tables,
        *,
        protected: Sequence[Path] = (),
        hidden: Sequence[Path] = (),
        time_scale: float = 1.0,
        packaging: Packaging | None = None,
        home: Path | None = None,
    ) -> None:
        """No program can read what is `hidden` or `protected`, and no source can have a file
        staged from what is `protected`, unless it lies there itself. The `packaging` is that of
        the problem in `home`."""
        self.catalog = catalog
        self.toolchains = Toolchains(catalog.tool_spec, tables)
        self._packaging = packaging or Packaging()
        self._home = home
        self._cache = cache
        self._protected = [os.path.realpath(path) for path in (*protected, cache.root)]
        self._secrets = [*self._protected, *map(str, hidden)]
        self._time_scale = max(time_scale, 1.0)
        self._fast_flags = tables.open("fast-flags", tuple[str, ...])
        self._compilers: dict[tuple[str, bool], Compiler] = {}
        self._lock = Lock()

    def build(
        self,
        runner: Runner,
        program: Program,
        *,
        jury: bool = False,
        edited: bytes | None = None,
        keep: bool = True,
    ) -> Executable:
        """Raises CompileError, or BadInput for a missing file, language or toolchain. The `edited`
        text stands in for the main file's. A build that is not kept is for `discard` to remove."""
        language = self.catalog.language_of(program, jury=jury)
        self.toolchains.find(language)  # a missing one is said before any fault of the source
        files = self.stage(program, jury=jury)
        if edited is not None:
            files = replace(files, files=files.files | {files.main: edited})
        try:
            return self.build_staged(
                runner, language, files, program.path.name, jury=jury, keep=keep
            )
        except CompileError:
            if program.debug and language.self_test and (fault := self.self_test(runner, language)):
                cause = f"--debug does not work for {language.name} here: {fault}"
                raise MissingToolchain(cause, "install the compiler's sanitizers") from None
            raise

    def build_staged(
        self,
        runner: Runner,
        language: Language,
        files: Stage,
        name: str,
        *,
        jury: bool,
        keep: bool = True,
    ) -> Executable:
        return self._build(runner, self._compiler(runner, language), files, name, jury, keep)

    def discard(self, executable: Executable) -> None:
        self._cache.discard(Path(executable.folder))

    def stage(self, program: Program, *, jury: bool = False) -> Stage:
        """All that the program's build will see."""
        language, packaging = self.catalog.language_of(program, jury=jury), self._packaging
        is_own = self._home is not None and program.path.is_relative_to(self._home)
        include = (*packaging.headers, *self.catalog.include)

        def stage_file(path: Path) -> Stage:
            return stage(path, language, include, self._protected, jury, is_alone=program.is_alone)

        if language is special.BINARY:
            return Stage({"run": read_source(program.path, raw=True)}, "run")
        if program.path.is_dir():
            home = self._home if self._home and is_own else program.path
            files = folders.stage_folder(program, language, home, jury, stage_file)
        else:
            files = stage_file(program.path)
        constants = dict(packaging.constants)
        files = folders.with_constants(files, constants) if is_own else files
        return files if jury else folders.as_solution(files, language, packaging, program.entry)

    def self_test(self, runner: Runner, language: Language) -> str | None:
        """Builds and runs the language's program that adds two numbers. Says what went wrong."""
        return self._self_test(runner, self._compiler(runner, language))

    def _compiler(self, runner: Runner, language: Language) -> Compiler:
        toolchain = self.toolchains.find(language)
        key = (language.id, language.is_debugging)
        with self._lock:
            if key not in self._compilers:
                time = max(language.build_time_limit, self._packaging.build_time or 0)
                memory = max(language.build_memory_limit, self._packaging.build_memory or 0)
                compiler = Compiler(
                    replace(
                        language,
                        build_time_limit=time * self._time_scale,
                        build_memory_limit=memory,
                    ),
                    toolchain,
                    access.readable(toolchain.readable, self._secrets),
                )
                if any(
                    "{cache}" in word for word in (*language.build, *language.build_env.values())
                ):
                    compiler = replace(compiler, shared_folder=self._shared_folder(compiler))
                self._compilers[key] = self._with_fast_flags(runner, compiler)
            return self._compilers[key]

    def _shared_folder(self, compiler: Compiler) -> Path:
        key = fingerprint("shared", compiler.toolchain.tools)
        folder = self._cache.find("builds", key) or self._cache.path("builds", key)
        folder.mkdir(exist_ok=True)
        return folder

    def _with_fast_flags(self, runner: Runner, compiler: Compiler) -> Compiler:
        """With the first of the language's fast flags that pass its self-test here."""
        language = compiler.language
        if "{fast}" not in language.build or not (language.self_test and language.fast_flags):
            return compiler
        key = fingerprint(language.build, language.fast_flags, compiler.toolchain.tools)
        if key not in self._fast_flags:
            for flags in (*language.fast_flags, ()):
                if self._self_test(runner, replace(compiler, fast_flags=flags)) is None:
                    self._fast_flags[key] = flags
                    break
        return replace(compiler, fast_flags=self._fast_flags.get(key, ()))

    def _self_test(self, runner: Runner, compiler: Compiler) -> str | None:
        language = compiler.language
        source = runner.folder / f"sum{language.extensions[0] if language.extensions else ''}"
        source.write_text(language.self_test)
        stdin = runner.folder / "sum.in"
        stdin.write_text("40 2\n")
        try:
            files = stage(source, language, (), (), jury=False)
            executable = self._build(runner, compiler, files, source.name, jury=False)
        except CompileError as problem:
            return f"it does not compile:\n{problem}"
        limits = Limits(time=10 * self._time_scale)
        run = runner.run(executable.command(limits), str(stdin))
        if complaint := executable.complaint(run, limits):
            return f"it {complaint}"
        if run.stdout.head.split() != [b"42"]:
            return f"it printed {quoted(run.stdout.head)} for 40 + 2"
        return None

    def _build(
        self,
        runner: Runner,
        compiler: Compiler,
        files: Stage,
        name: str,
        jury: bool,
        keep: bool = True,
    ) -> Executable:
        language, identity = compiler.language, files.identity
        key = fingerprint(
            replace(language, build_time_limit=0),
            compiler.fast_flags,
            compiler.toolchain.tools,
            identity,
            jury,
        )
        folder = self._cache.find("builds", key)
        folder = folder or self._compile(runner, compiler, files, key if keep else None)
        main_class = (folder / _MAIN_CLASS).read_text() if "{main}" in language.run else ""
        return Executable(
            key=key,
            identity=identity,
            name=name,
            language=language,
            toolchain=compiler.toolchain,
            folder=str(folder),
            source=files.main,
            main_class=main_class,
            readable=compiler.readable,
            guarded=jury,
            has_company=files.has_company,
        )

    def _compile(self, runner: Runner, compiler: Compiler, files: Stage, key: str | None) -> Path:
        if header := precompiled_header(compiler, files, self._cache, runner):
            with suppress(CompileError):  # only a build without it may say that a source is wrong
                with_header = replace(files, include=(str(header), *files.include))
                return self._compile_in_draft(runner, tuned(compiler), with_header, key)
        return self._compile_in_draft(runner, compiler, files, key)

    def _compile_in_draft(
        self, runner: Runner, compiler: Compiler, files: Stage, key: str | None
    ) -> Path:
        with self._cache.draft_folder() as draft:
            files.write(draft)
            try:
                if compiler.language.build:
                    compiler.run(
                        runner,
                        draft,
                        [files.main, *files.others],
                        guard=files.guard,
                        include=files.include,
                    )
            except CompileError as problem:
                if not draft.exists() or "No space left on device" in str(problem):
                    raise JudgeError("the cache was deleted, or is full, during a build") from None
                raise
            for built in draft.rglob("*"):  # the sandbox lets no linker do this
                built.chmod(0o755)
            if "{main}" in compiler.language.run:
                main_class = jvm.main_class(draft, files.entry or Path(files.main).stem)
                if main_class is None:
                    raise CompileError("no class has a `public static void main(String[] args)`")
                (draft / _MAIN_CLASS).write_text(main_class)
            if key is None:
                return draft.rename(self._cache.temporary())
            return self._cache.publish(draft, "builds", key)
