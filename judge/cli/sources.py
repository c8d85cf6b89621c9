"""The sources that a command names."""

import os
from pathlib import Path

from judge.cli.options import Options
from judge.core.diagnostics import BadInput
from judge.core.programs import Program
from judge.core.wording import suggestion
from judge.formats.listing import entries
from judge.formats.workspace import find_problem, problem_around


def source_program(name: str, language: str | None = None) -> Program:
    path = Path(os.path.abspath(name))
    if not (os.path.isfile(path) or os.path.isdir(path)):
        near = suggestion(path.name, [entry.name for entry in entries(path.parent)])
        raise BadInput("there is no such file", near if near.endswith("?") else "", path)
    return Program(path, language)


def problem_for(program: Program, options: Options) -> Path | None:
    if options["problem"] is not None:
        return find_problem(options["problem"], near=program.path.parent)
    return problem_around(program.path.parent)
