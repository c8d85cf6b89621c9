"""Precompiling the one huge header that most C++ solutions begin with."""

import re
from pathlib import Path
from threading import Lock

from msgspec.structs import replace

from judge.languages.compiler import Compiler
from judge.languages.language import CompileError
from judge.languages.staging import StagedFiles
from judge.sandbox.runner import Runner
from judge.store.cache import Cache, fingerprint
from judge.store.tables import Tables

_BUILDING = Lock()


class PrecompiledHeaders:
    """Makes a precompiled header once a second build wants it, in this run or a later one.

    Making one takes as long as two or three builds, which a first verdict should not wait for.
    """

    def __init__(self, cache: Cache, tables: Tables) -> None:
        self._cache = cache
        self._tables = tables

    def folder_for(self, runner: Runner, compiler: Compiler, stage: StagedFiles) -> Path | None:
        """An include folder in which GCC finds the header precompiled, if there is one to use."""
        if not _is_safe(compiler, stage):
            return None
        language = compiler.language
        header = language.precompile
        key = fingerprint(
            "header", language.build, language.build_env, header, compiler.toolchain.tools
        )
        with _BUILDING:
            folder = self._cache.find("builds", key)
            if folder is None:
                wanted = self._tables.open("wanted-headers", bool)
                if key not in wanted:
                    wanted[key] = True
                    return None
                folder = _build(compiler, header, self._cache, key, runner)
        return folder if (folder / f"{header}.gch").exists() else None


def tuned(compiler: Compiler) -> Compiler:
    """The compiler with a flag that puts off GCC's garbage collection.

    The collector would otherwise walk all of the precompiled header.
    """
    return replace(compiler, fast_flags=(*compiler.fast_flags, "--param=ggc-min-heapsize=524288"))


def _is_safe(compiler: Compiler, stage: StagedFiles) -> bool:
    """Whether the program means the same with the language's header precompiled."""
    header = compiler.language.precompile
    return (
        bool(header)
        and "{includes}" in compiler.language.build
        and _is_gcc(compiler)
        and not stage.others
        and _begins_with(stage.files[stage.main], header)
        and not _is_shadowed(stage, header)
    )


def _is_gcc(compiler: Compiler) -> bool:
    return any("Free Software" in tool.version for tool in compiler.toolchain.tools.values())


def _is_shadowed(stage: StagedFiles, header: str) -> bool:
    """Whether an include folder may replace the header, or one that it includes."""
    names = [name.split("/", 2)[2] for name in stage.files if name.startswith(".include/")]
    return any(name == header or name.isidentifier() for name in names)  # such as <vector>


def _begins_with(source: bytes, header: str) -> bool:
    """Whether the source includes the header before anything but comments.

    A macro or pragma before the header could change its meaning.
    """
    comment = rb"//[^\n\\]*\n|/\*(?:[^*\\]|\*(?!/))*+\*/"
    line = rb"#[ \t]*include[ \t]*<" + re.escape(header.encode()) + rb">"
    return re.match(rb"(?:\s|" + comment + rb")*+" + line, source) is not None


def _build(compiler: Compiler, header: str, cache: Cache, key: str, runner: Runner) -> Path:
    with cache.draft_folder() as draft:
        (draft / header).parent.mkdir(parents=True, exist_ok=True)
        (draft / "all.hpp").write_text(f"#include <{header}>\n")
        try:
            compiler.run(runner, draft, ["-c", "all.hpp"], binary=f"{header}.gch")
        except CompileError:  # the folder is kept all the same, so that this is not tried again
            (draft / f"{header}.gch").unlink(missing_ok=True)
        # For a second #include of it, or flags that do not suit the precompiled one.
        (draft / header).write_text(f"#pragma GCC system_header\n#include_next <{header}>\n")
        return cache.publish(draft, "builds", key)
