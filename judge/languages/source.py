"""Reading a program, with every file that it needs, into a value that any machine can build."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.cache.cache import fingerprint
from judge.core.diagnostics import BadInput, Refusal
from judge.core.programs import BuildRules, Program
from judge.languages.catalog import Catalog
from judge.languages.gathering import folders
from judge.languages.gathering.graders import defines_main_too
from judge.languages.gathering.search import Scope, notes_on
from judge.languages.gathering.staging import StagedFiles, stage, with_working_testlib
from judge.languages.language import BINARY, CompileError, Language
from judge.languages.running import cpython


class StagedSource(Struct, frozen=True):
    """Everything needed to build a program, held in memory so that any machine can build it."""

    name: str
    """The program's file or folder name, for messages."""
    language: Language
    files: StagedFiles
    is_jury: bool
    """Whether the program starts under its language's guard, which tells crashes from verdicts."""
    key: str
    """A fingerprint of all the other fields."""

    @classmethod
    def of(
        cls, name: str, language: Language, files: StagedFiles, *, is_jury: bool
    ) -> "StagedSource":
        key = fingerprint(name, language, files.identity, is_jury)
        return cls(name, language, files, is_jury, key)

    @classmethod
    def of_text(cls, text: str, language: Language, *, is_jury: bool = False) -> "StagedSource":
        """A small program of the judge's own, which needs no other file."""
        name = "main" + (language.extensions[0] if language.extensions else "")
        files = stage(Program.from_text(name, text.encode()), language, Scope(), is_jury)
        return cls.of(name, language, files, is_jury=is_jury)

    @property
    def main_text(self) -> bytes:
        """The text of the program's own main file, and not that of a grader. A binary has none."""
        if self.language.id == BINARY.id:
            return b""
        return self.files.files[self.files.solution or self.files.main]

    def with_main_text(self, text: bytes) -> "StagedSource":
        name = self.files.solution or self.files.main
        files = replace(self.files, files=self.files.files | {name: text})
        return StagedSource.of(self.name, self.language, files, is_jury=self.is_jury)

    def explained(self, failure: CompileError) -> CompileError:
        """The compile error, with notes on likely causes that the compiler cannot know of."""
        notes = notes_on(self.files.left_out, str(failure))
        if defines_main_too(self.files, str(failure)):
            notes.append("the problem's grader has the `main` function, so remove your own")
        return CompileError("\n".join((str(failure), *(f"note: {note}" for note in notes))))


class SourceReader(Struct, frozen=True):
    """Reads the programs of one problem, and the solutions submitted to it, into memory."""

    catalog: Catalog
    build_rules: BuildRules
    home: Path
    """The problem's folder."""
    scope: Scope
    """Where its programs may take other files from."""
    time_scale: float = 1.0
    solutions: tuple[Program, ...] = ()
    """The problem's own solutions, which must be built alike by every command."""

    def read(self, program: Program, *, is_jury: bool) -> StagedSource:
        """Reads a program, and the files that it needs, into a `StagedSource`.

        Raises BadInput for a missing file or language, and CompileError for a broken build rule.
        """
        members = self._members(program, is_jury)  # first, so that no forbidden link is read
        language = self.language_of(program, is_jury=is_jury)
        files = with_working_testlib(self._stage(program, members, language, is_jury))
        if self.build_rules.harness and not is_jury:
            language = cpython.under_harness(language, self.build_rules.harness)
        return StagedSource.of(program.path.name, language, files, is_jury=is_jury)

    def language_of(self, program: Program, *, is_jury: bool) -> Language:
        """The program's language, as the package's rules change it."""
        rules = self.build_rules
        program = program if is_jury else self.catalog.as_declared(program)
        language = self.catalog.language_of(program, jury=is_jury)
        if rules.cpp_standards and language.id == "cpp" and not self._is_chosen(program, language):
            variants = (replace(program, language=id) for id in rules.cpp_standards)
            first, *others = (self.language_of(one, is_jury=is_jury) for one in variants)
            return replace(first, alternatives=tuple(others))
        if program.may_fork:
            language = replace(language, processes=True)
        if program.has_x87_floats:
            language = language.with_x87_floats()
        if macro := rules.macro:
            build = tuple(word.replace("ONLINE_JUDGE", macro) for word in language.build)
            language = replace(language, build=build)
        seconds = max(language.build_time_limit, rules.build_time or 0) * max(self.time_scale, 1.0)
        memory = max(language.build_memory_limit, rules.build_memory or 0)
        return replace(language, build_time_limit=seconds, build_memory_limit=memory)

    def preferred_pypy(self, program: Program, language: Language) -> Language | None:
        """PyPy, if the package prefers it to the language that a solution was read in."""
        is_open = language.id == "python" and not self._is_chosen(program, language)
        if is_open and self.build_rules.prefers_pypy:
            return self.language_of(replace(program, language="pypy"), is_jury=False)
        return None

    def paths_needed(self, program: Program, *, is_jury: bool) -> set[str]:
        """The program's own paths, and every path at which its includes and imports are sought."""
        paths = {str(path) for path in (program.path, *program.other_files, *program.data_files)}
        watching = replace(self, scope=replace(self.scope, on_lookup=paths.add))
        with suppress(Refusal, CompileError):  # the paths so far include the one at fault
            language = self.catalog.language_of(program, jury=is_jury)
            watching._stage(program, self._members(program, is_jury), language, is_jury)
        return paths

    def _is_chosen(self, program: Program, language: Language) -> bool:
        """Whether the language was named or customised, so that no other may stand in for it."""
        is_named = bool(self.catalog.as_declared(program).language)
        return is_named or language.id in self.catalog.customised

    def _is_own(self, program: Program) -> bool:
        return program.path.is_relative_to(self.home) and not program.submitted

    def _members(self, program: Program, is_jury: bool) -> dict[str, Path] | None:
        """The files of a program that is a folder or a list, or None for a single file."""
        if program.other_files:
            return {path.name: path for path in (program.path, *program.other_files)}
        if not program.is_folder:
            return None
        home = self.home if self._is_own(program) else program.path
        shared = self.build_rules.shared_folder if is_jury else None
        return folders.files_of(program.path, home, shared)

    def _stage(
        self, program: Program, members: dict[str, Path] | None, language: Language, is_jury: bool
    ) -> StagedFiles:
        rules, scope, is_own = self.build_rules, self.scope, self._is_own(program)
        if program.submitted:
            scope = replace(scope, root=str(program.submitted.root))
        elif is_own or is_jury:
            scope = replace(scope, submissions=frozenset(), above_submissions=frozenset())
            scope = replace(scope, is_jurys=lambda _path, _include_folder: False)
        if not (is_own or is_jury):  # or a package's random.h would hide the one in a library
            scope = replace(scope, headers=())
        if is_own and is_jury and rules.has_jury_headers:
            scope = replace(scope, headers=(os.path.realpath(self.home), *scope.headers))
        program = program if is_jury else self.catalog.as_declared(program)
        if language.id == BINARY.id:
            return self._stage_binary(program, is_jury)
        if members is not None:
            files = folders.stage_folder(program, members, language, scope, is_jury)
        else:
            files = self._stage_file(program, language, scope, is_jury)
        files = folders.with_constants(files, dict(rules.constants)) if is_own else files
        if is_jury:
            files = folders.under_own_name(files, program, language)
            files = folders.with_data_files(files, program.data_files)
            return folders.with_constants_for_kit(files, dict(rules.constants))
        return folders.as_solution(files, language, rules, program.entry)

    def _stage_file(
        self, program: Program, language: Language, scope: Scope, is_jury: bool
    ) -> StagedFiles:
        if language.imports == "rust" and program.is_named:
            from judge.languages.cargo import gathering  # 5 ms

            listed = (os.path.realpath(solution.path) for solution in self.solutions)
            is_listed = os.path.realpath(program.path) in listed
            if not is_listed and (packages := gathering.packages_of(program, scope)):
                return gathering.stage_packages(packages, language, scope)
        return stage(program, language, scope, is_jury)

    def _stage_binary(self, program: Program, is_jury: bool) -> StagedFiles:
        from judge.languages.binaries import read_binary  # only for start-up time

        rules = self.build_rules
        if not is_jury and (rules.needs_grader or rules.additions or rules.languages is not None):
            cause = "this problem adds code to solutions or limits their languages"
            raise BadInput(
                f"{cause}, so it takes no compiled program", "name the source", program.path
            )
        return StagedFiles({"run": read_binary(program.path)}, "run")
