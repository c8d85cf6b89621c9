"""The sources that a command names."""

import os
from pathlib import Path

from judge.cli.options import Options
from judge.core.diagnostics import BadInput
from judge.core.programs import Generation, Program
from judge.core.wording import suggestion
from judge.formats.listing import entries
from judge.formats.loading import Loaded
from judge.formats.workspace import find_problem, problem_around
from judge.parsing import values


def source_program(name: str, language: str | None = None) -> Program:
    path = Path(os.path.abspath(name))
    if not (os.path.isfile(path) or os.path.isdir(path)):
        if os.path.lexists(path):
            raise BadInput("this is neither a regular file nor a folder", file=path)
        near = suggestion(path.name, [entry.name for entry in entries(path.parent)])
        raise BadInput("there is no such file", near if near.endswith("?") else "", path)
    return Program(path, language)


def problem_for(near: Path, options: Options) -> Path | None:
    if options["problem"] is not None:
        return find_problem(options["problem"], near=near)
    return problem_around(near)


def generation_of(command: str, loaded: Loaded) -> Generation:
    """The generator is a path, or a name in the problem's generators/. An interpreter's name
    before it, as in `python3 gen.py`, picks the language."""
    try:
        words = values.words(command)
    except values.Invalid as invalid:
        raise BadInput(f"--gen: {invalid.cause}", invalid.fix) from None
    if not words:
        raise BadInput("--gen is empty", "write it like --gen 'gen.py {seed}'")
    language = None
    if len(words) > 1 and (interpreted := loaded.catalog.run_by(words[0])):
        language, words = interpreted.id, words[1:]
    own = loaded.problem.folder / "generators" / words[0]
    name = str(own) if own.exists() and not os.path.exists(words[0]) else words[0]
    return Generation(source_program(name, language), tuple(words[1:]), command)
