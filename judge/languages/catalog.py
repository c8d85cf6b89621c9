"""The known languages: those built in, as changed by a workspace's judge.yaml."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Diagnostic, in_reading_order, refuse_if_any_error
from judge.core.programs import Program
from judge.core.wording import listed, suggestion
from judge.languages import special
from judge.languages.folders import files_of
from judge.languages.imports import SCANNERS
from judge.languages.language import (
    PLACEHOLDER,
    Debugging,
    Guard,
    Language,
    MissingToolchain,
    ToolSpec,
)
from judge.languages.staging import start_of
from judge.parsing import values
from judge.parsing.fields import Field
from judge.parsing.yaml_files import YamlReader

BUILT_IN = Path(__file__).with_name("languages.yaml")

_BUILD_WORDS = ("source", "binary", "dir", "includes", "guard", "fast", "cache")
_OPTION_WORDS = ("source", "binary", "dir", "main", "memory", "stack", "stack_kib")
_RUN_WORDS = (*_OPTION_WORDS, "options")


class Catalog(Struct, frozen=True):
    """The languages that are known in a workspace, with ways to find the one for a program.

    `load_catalog` makes one.
    """

    languages: dict[str, Language]
    """The languages by id. When two claim a file ending, the later one has it."""
    tools: dict[str, ToolSpec]
    """How to probe each compiler or interpreter, by a glob for its name."""
    include: tuple[str, ...] = ()
    """The include folders that judge.yaml adds."""

    @property
    def extensions(self) -> dict[str, Language]:
        return {e: language for language in self.languages.values() for e in language.extensions}

    def named(self, name: str) -> Language:
        if name not in self.languages:
            fix = f"use {listed(self.languages)}, or add it in judge.yaml"
            raise MissingToolchain(f"no language is called `{name}`", fix)
        return self.languages[name]

    def language_of(self, program: Program, *, jury: bool = False) -> Language:
        """The language of a program. Raises MissingToolchain if it is not known.

        A `jury` program may also be a Checktestdata script, a binary, or a folder with `build` and
        `run` scripts.
        """
        if program.debug:
            return self.language_of(replace(program, debug=False)).for_debugging()
        if program.language:
            return self.named(program.language)
        if program.is_folder:
            return self._of_folder(program.path, jury)
        if jury and program.path.suffix == ".ctd":
            return special.checktestdata()
        language = self.by_ending(program.path.name)
        if language is None and jury and program.text is None and special.is_binary(program.path):
            return special.BINARY
        if language is None:
            ending = program.path.suffix
            raise MissingToolchain(
                f"no language has the ending `{ending}`" if ending else "the file has no ending",
                "add the language in judge.yaml, or see `judge doctor` for those that are known",
                program.path,
            )
        return self._by_shebang(program, language)

    def by_ending(self, name: str) -> Language | None:
        ending = os.path.splitext(name)[1]
        return self.extensions.get(ending) or self.extensions.get(ending.lower())

    def run_by(self, interpreter: str) -> Language | None:
        """The language whose `run` command starts with this interpreter, if there is one."""
        names = [os.path.basename(interpreter) + version for version in ("", "3")]
        matching = (language for language in self.languages.values() if language.run[0] in names)
        return next(matching, None)

    def _of_folder(self, folder: Path, jury: bool) -> Language:
        if jury and any((folder / script).is_file() for script in ("build", "run")):
            return special.SCRIPTS
        by_id = {}
        for name, path in files_of(folder).items():
            if language := self.by_ending(name):
                by_id[language.id] = self._by_shebang(Program(path), language)
        if len(by_id) > 1:
            cause = f"this program has files in {listed(by_id, 'and')}"
            raise BadInput(cause, "keep to one language, or name it", folder)
        if not by_id:
            fix = "add the language in judge.yaml"
            raise MissingToolchain("no known language has the endings in this folder", fix, folder)
        return by_id.popitem()[1]

    def tool_spec(self, name: str) -> ToolSpec:
        name = os.path.basename(name)
        specs = (spec for pattern, spec in self.tools.items() if fnmatchcase(name, pattern))
        return next(specs, ToolSpec())

    def _by_shebang(self, program: Program, usual: Language) -> Language:
        start = start_of(program.path, 200) if program.text is None else program.text[:200]
        first = start.partition(b"\n")[0].decode("utf-8-sig", "replace")
        for language in self.languages.values():
            if first.startswith("#!") and language.shebang and language.shebang in first:
                return language
        return self.named("python2") if first.startswith("#!") and "python2" in first else usual


@lru_cache(maxsize=1)
def built_in(reader: YamlReader) -> Catalog:
    """The catalog of the languages in languages.yaml, which ships with the judge."""
    diagnostics: list[Diagnostic] = []
    top = reader.read(BUILT_IN, diagnostics)
    tools = {pattern: _tool(field) for pattern, field in top["tools"].entries().items()}
    catalog = Catalog(_languages(top["languages"], {}), tools)
    refuse_if_any_error(diagnostics)
    return catalog


def load_catalog(config: Path | None, reader: YamlReader) -> Catalog:
    """The built-in catalog, as changed by the judge.yaml at `config` if there is one."""
    if config is None:
        return built_in(reader)
    diagnostics: list[Diagnostic] = []
    top = reader.read(config, diagnostics)
    top.allow(("judge", "include", "languages"))
    top["judge"].choice(["1"], None)
    catalog = replace(
        built_in(reader),
        languages=_languages(top["languages"], built_in(reader).languages),
        include=tuple(_folder(field) for field in top["include"].items()),
    )
    refuse_if_any_error(in_reading_order(diagnostics))
    return catalog


def _languages(section: Field, known: dict[str, Language]) -> dict[str, Language]:
    languages = dict(known)
    for name, field in section.entries().items():
        field.allow(("like", *_READERS))
        base = languages.pop(name, None) or Language(name, name)
        if like := field["like"].choice(languages, None):
            base = replace(languages[like], id=name, name=name, extensions=(), shebang="")
        given = field.entries() if field.is_map else {}
        changes = {key: _READERS[key](given[key]) for key in given if key in _READERS}
        if "run" in changes and "guard" not in changes and base.guard.run:
            changes["guard"] = replace(base.guard, run=_guarded(changes["run"], base))
        languages[name] = replace(base, **changes)
        if not languages[name].run:
            field.error("a language needs a `run` command", "add one, like `run: ruby {source}`")
    return languages


def _guarded(run: tuple[str, ...], base: Language) -> tuple[str, ...]:
    """A changed `run`, with what the guard adds to the old one put before the program's name."""
    added = [word for word in base.guard.run if word not in base.run]
    for index, word in enumerate(run):
        if word in ("{source}", "{main}"):
            return (*run[:index], *added, *run[index:])
    return base.guard.run


def _command(field: Field, known: tuple[str, ...]) -> tuple[str, ...]:
    if field.is_map:
        field.error("YAML takes this for a map", "put quotes round a command that begins with `{`")
        return ("",)
    words = field.words()
    _check_placeholders(field, " ".join(words), known)
    if words and os.sep in words[0] and not PLACEHOLDER.match(words[0]):
        return (_path(field, words[0]), *words[1:])
    return words


def _environment(field: Field, known: tuple[str, ...]) -> dict[str, str]:
    variables = {name: value.text() for name, value in field.entries().items()}
    if not all(name.isidentifier() for name in variables):
        field.error("a variable's name has only letters, digits and underscores")
    _check_placeholders(field, " ".join(variables.values()), known)
    return variables


def _check_placeholders(field: Field, text: str, known: tuple[str, ...]) -> None:
    for name in PLACEHOLDER.findall(text):
        if name not in known:
            field.error(f"`{{{name}}}` is not known here", suggestion(name, known))


def _extensions(field: Field) -> tuple[str, ...]:
    return tuple("." + ending.removeprefix(".") for ending in field.texts())


def _path(field: Field, text: str) -> str:
    return os.path.join(field.file.parent.absolute(), os.path.expanduser(text))


def _folder(field: Field) -> str:
    path = _path(field, field.text("."))
    if not os.path.isdir(path):
        field.error(f"there is no folder {path}", "give a path from the folder of judge.yaml")
    return os.path.realpath(path)


def _guard(field: Field) -> Guard:
    field.allow(("files", "run", "env"))
    return Guard(
        field["files"].texts(),
        _command(field["run"], _RUN_WORDS),
        _environment(field["env"], _OPTION_WORDS),
    )


def _debugging(field: Field) -> Debugging:
    field.allow(("checks", "build", "options", "env"))
    return Debugging(
        field["checks"].text(),
        _command(field["build"], _BUILD_WORDS),
        _command(field["options"], _OPTION_WORDS),
        _environment(field["env"], _OPTION_WORDS),
    )


def _file_name(text: str) -> str:
    if os.sep in text or text.startswith("."):
        raise values.Invalid(f"`{text}` is not a plain file name", "write it like main.go")
    return text


def _patterns(field: Field) -> tuple[str, ...]:
    # The built-in patterns are not checked, because compiling them would slow every start.
    for text in field.texts() if field.file != BUILT_IN else ():
        try:
            re.compile(text.encode())
        except re.error as failure:
            field.error(f"`{text}` is not a regular expression: {failure}")
    return field.texts()


def _tool(field: Field) -> ToolSpec:
    return ToolSpec(
        field["version"].words() or ToolSpec().version,
        field["locate"].words(),
        field["after"].text(),
        field["otherwise"].texts(),
        field["is_script"].read(values.boolean, False),
    )


_READERS: dict[str, Callable[[Field], Any]] = {
    "name": Field.text,
    "extensions": _extensions,
    "shebang": Field.text,
    "build": partial(_command, known=_BUILD_WORDS),
    "run": partial(_command, known=_RUN_WORDS),
    "options": partial(_command, known=_OPTION_WORDS),
    "env": partial(_environment, known=_OPTION_WORDS),
    "build_env": partial(_environment, known=_BUILD_WORDS),
    "build_time_limit": lambda field: field.read(values.seconds, 0),
    "build_memory_limit": lambda field: field.read(values.byte_count, 0),
    "fast_flags": lambda field: tuple(item.words() for item in field.items()),
    "precompile": lambda field: "" if field.is_empty else field.text(),
    "imports": lambda field: field.choice(SCANNERS, ""),
    "rename": lambda field: field.read(_file_name, ""),
    "memory_allowance": lambda f: 0 if f.text() == "0" else f.read(values.byte_count, 0),
    "out_of_memory": _patterns,
    "processes": lambda field: field.read(values.boolean, False),
    "read": lambda field: tuple(_path(field, text) for text in field.texts()),
    "guard": _guard,
    "debug": _debugging,
    "joins_sources": lambda field: field.read(values.boolean, False),
    "install": Field.text,
    "self_test": Field.text,
}
