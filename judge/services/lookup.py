"""Resolving the names that a user gives for problems, programs and generator commands."""

import os
from contextlib import suppress
from pathlib import Path

from judge.core.diagnostics import BadInput, note
from judge.core.programs import Generation, Program
from judge.core.wording import shown, suggestion
from judge.engine.engine import Engine
from judge.formats.finding import find_problem, problem_around
from judge.formats.listing import entries
from judge.formats.loading import LoadedProblem, in_current_workspace, load_problem
from judge.formats.loose import bare_problem
from judge.formats.nearby_config import with_nearby_config
from judge.formats.workspace import nearest_config
from judge.parsing import values


def load(engine: Engine, path: Path) -> LoadedProblem:
    """The problem in a folder or an archive. Its warnings go to the engine's listener."""
    return _with_warnings_emitted(engine, load_problem(path, engine.yaml, engine.cache))


def _with_warnings_emitted(engine: Engine, loaded: LoadedProblem) -> LoadedProblem:
    for diagnostic in loaded.warnings:
        engine.emit(diagnostic)
    return loaded


def problem_for(near: Path, name: str | None) -> Path | None:
    """The problem of this name or, with no name, the one that the folder belongs to."""
    return problem_around(near) if name is None else find_problem(name, near=near)


def load_for(
    engine: Engine,
    program: Program,
    name: str | None,
    folder: Path | None = None,
    *,
    allows_unanswered: bool = False,
) -> LoadedProblem:
    """Loads the problem that the program solves.

    If there is none, gives a problem with no tests, in `folder` or else in the program's folder.
    Only in that last case does the judge.yaml near the program count, because a program that is
    tried on other tests may be someone else's. The inputs that `stress` has saved are its own.
    """
    if path := problem_for(program.path.parent, name):
        loaded = load_problem(path, engine.yaml, engine.cache, allows_unanswered=allows_unanswered)
        _with_warnings_emitted(engine, loaded)
    else:
        loaded = in_current_workspace(bare_problem(folder or program.path.parent), engine.yaml)
        if folder is None or folder.is_relative_to(loaded.workspace.private):
            return _with_warnings_emitted(engine, with_nearby_config(loaded, program, engine.yaml))
    with suppress(BadInput):
        if (nearby := nearest_config(program.path.parent)) and nearby != loaded.workspace.config:
            engine.emit(note(f"{shown(nearby)} is not used with a problem, or with --tests"))
    return loaded


def source_program(name: str, language: str | None = None) -> Program:
    """The program at this path. Refuses a path that is neither a file nor a folder."""
    path = Path(os.path.abspath(name))
    if not (os.path.isfile(path) or os.path.isdir(path)):
        if os.path.lexists(path):
            raise BadInput("this is neither a regular file nor a folder", file=path)
        hint = suggestion(path.name, [entry.name for entry in entries(path.parent)])
        raise BadInput("there is no such file", hint if hint.endswith("?") else "", path)
    return Program(path, language)


def generation_of(command: str, loaded: LoadedProblem, option: str = "--gen") -> Generation:
    """The call of a generator, or of another program, that an option describes.

    The generator is a path, or a name in the problem's generators/. An interpreter's name before
    it, as in `python3 gen.py`, picks the language.
    """
    try:
        words = values.words(command)
    except values.Invalid as invalid:
        raise BadInput(f"{option}: {invalid.cause}", invalid.fix) from None
    if not words:
        raise BadInput(f"{option} is empty", "give a program's source, and then its arguments")
    language = None
    if len(words) > 1 and (interpreted := loaded.catalog.run_by(words[0])):
        language, words = interpreted.id, words[1:]
    in_generators = loaded.problem.files.folder / "generators" / words[0]
    name = (
        str(in_generators) if in_generators.exists() and not os.path.exists(words[0]) else words[0]
    )
    return Generation(source_program(name, language), tuple(words[1:]), command)
