"""Finding the programs among a pupil's files that could be the solution to a problem."""

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from judge.core.diagnostics import Refusal
from judge.core.problem import Problem
from judge.core.programs import Program
from judge.formats.classwork.work import Naming, SentFile, Solution
from judge.formats.gathering import MAX_PROGRAM_SOURCES, gather
from judge.formats.outputs import ENDINGS, output_files
from judge.languages.catalog import Catalog
from judge.languages.imports import has_main_function
from judge.languages.reading import read_source
from judge.languages.scope import Scope
from judge.languages.search import Search


class Candidates:
    """Tells one pupil's programs from the helpers that those use. `root` holds all the files."""

    def __init__(self, files: Sequence[SentFile], root: Path, catalog: Catalog) -> None:
        self._files = {file.path: file for file in files}
        self._root = root
        self._catalog = catalog

    def among(self, files: Sequence[SentFile], problem: Problem) -> list[Solution]:
        """The solutions that these files, which may all be meant for the problem, amount to."""
        languages = {
            file: one for file in files if (one := self._catalog.by_ending(file.path.name))
        }
        # A shell script beside a program is there to build or to run it.
        sources = [file for file, one in languages.items() if not one.is_used_for_tools]
        if len(languages) > MAX_PROGRAM_SOURCES:  # too many to compare each with every other
            return [Solution(Program(file.path), (file,)) for file in languages]
        programs = list(map(self._with_helpers, sources or languages))
        programs = [one for one in programs if not any(_uses(other, one) for other in programs)]
        if len(programs) > 1:
            programs = self._as_one_folder(programs) or programs
        return programs + (_outputs(files, problem) if problem.is_output_only else [])

    def _with_helpers(self, main: SentFile) -> Solution:
        """The source, with what it includes or imports, and the sources of those C headers."""
        named = self._named_by(main.path)
        paths = list(named)
        for header in paths:
            source = header.with_suffix(main.path.suffix)
            if header.suffix in (".h", ".hpp") and source not in paths and self._is_part(source):
                paths += [path for path in self._named_by(source) if path not in paths]
        # A program that is a list of files has them all in one folder.
        if paths == named or any(path.parent != main.path.parent for path in paths):
            return Solution(Program(main.path), tuple(self._files[path] for path in named))
        program = Program(main.path, other_files=tuple(paths[1:]))
        return Solution(program, tuple(self._files[path] for path in paths))

    def _is_part(self, path: Path) -> bool:
        return path in self._files and not has_main_function(path.read_text("utf-8", "replace"))

    def _named_by(self, path: Path) -> list[Path]:
        """The source, and then the pupil's files that a build of it would take."""
        try:
            language = self._catalog.language_of(Program(path))
            search = Search(str(path), language, Scope(root=str(self._root)))
            search.run({str(path): read_source(path)})
        except Refusal:  # judging the source will report it
            return [path]
        return [found for found in map(Path, search.contents) if found in self._files]

    def _as_one_folder(self, parts: list[Solution]) -> list[Solution]:
        """The folder that holds the parts, if they are to be linked into one program."""
        mains = [part.files[0] for part in parts]
        top = Path(os.path.commonpath([file.path.parent for file in mains]))
        inside = [file for file in self._files.values() if file.path.is_relative_to(top)]
        with suppress(Refusal):
            if gather(top, self._catalog, []) == [top]:
                return [Solution(Program(top), tuple(dict.fromkeys([*mains, *inside])))]
        return []


def content_key(solution: Solution) -> tuple[str, ...]:
    """What two solutions share only if they are copies of each other."""
    main, *helpers = solution.files
    names = (main.name.suffix, *(file.name.name for file in helpers))
    return (*names, *(sha256(file.path.read_bytes()).hexdigest() for file in solution.files))


def _uses(program: Solution, helper: Solution) -> bool:
    """Whether one source is only a helper of the other.

    `check.py` may import `sum.py` or `main.py` to try it out, which does not make that a helper.
    """
    user, used = program.files[0], helper.files[0]
    if used not in program.files or user in helper.files:
        return False
    return _is_named_like_a_solution(user) or not _is_named_like_a_solution(used)


def _is_named_like_a_solution(file: SentFile) -> bool:
    return file.is_main or file.naming is Naming.FILE


def _outputs(files: Sequence[SentFile], problem: Problem) -> list[Solution]:
    """Each set of output files: that of all the files together, or else one for each folder."""
    by_path = {str(file.path): file for file in files if file.name.suffix in ENDINGS}
    folders = sorted({Path(path).parent for path in by_path})

    def solution(path: Path) -> list[Solution]:
        found = [by_path[one] for one in output_files(path, problem).values() if one in by_path]
        return [Solution(Program(path), tuple(found))] if found else []

    apart = [one for folder in folders for one in solution(folder)]
    together = solution(Path(os.path.commonpath(folders))) if folders else []
    if together and len(together[0].files) >= sum(len(one.files) for one in apart):
        return together
    is_one_test = len(problem.tests) == 1
    return apart or [one for path in by_path if is_one_test for one in solution(Path(path))]
