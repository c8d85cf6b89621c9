"""Choosing a pupil's solution to each problem, and giving a reason for every other file."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from judge.core.problem import Problem
from judge.core.wording import listed
from judge.formats.classwork.candidates import Candidates, content_key
from judge.formats.classwork.unpacking import INSTALLED_PACKAGES, ONLINE_TEXT
from judge.formats.classwork.work import Naming, Pupil, SentFile, Solution, Unplaced
from judge.formats.outputs import ENDINGS
from judge.languages.catalog import Catalog

_PROJECT_FILE = re.compile(
    r"(?i)(readme|licen[cs]e|copying)(\.(txt|rst))?|makefile|dockerfile|gradlew(\.bat)?"
    r"|(cmakelists|requirements)\.txt|setup\.py|__init__\.py|go\.(mod|sum)"
    r"|.*\.(md|in|out|ans|json|ya?ml|toml|xml|cfg|ini|lock|iml|gradle|properties|class|o|pyc)"
)
_UNIT_TEST = re.compile(r"(.*/)?(tests?/.*|test_[^/]*|conftest\.py|[^/]*([_.]test|Tests?)\.\w+)")
_DOCUMENT_ENDINGS = (".txt", ".pdf", ".doc", ".docx", ".odt", ".png", ".jpg", ".jpeg", ".csv")
_ARCHIVE_ENDINGS = (".rar", ".7z", ".tar", ".gz", ".tgz", ".xz", ".bz2")
_MAX_NAMED = 4


def is_project_file(file: SentFile) -> bool:
    """Whether a file is of a kind that repositories and editors have, and no solution."""
    return file.fault == INSTALLED_PACKAGES or bool(_PROJECT_FILE.fullmatch(file.name.name))


def _may_be_output(file: SentFile) -> bool:
    """Whether a file has an output's ending, and is not the likes of README.txt."""
    ending = file.name.suffix
    return ending in ENDINGS and not (ending == ".txt" and is_project_file(file))


class SolutionChooser:
    """Sorts one pupil's files, all of which lie under `root`. Call `pupil` once.

    The `ignored` files are never taken for a solution, but a solution may use them.
    """

    def __init__(
        self,
        files: Sequence[SentFile],
        ignored: Collection[SentFile],
        root: Path,
        problems: Sequence[Problem],
        catalog: Catalog,
    ) -> None:
        self._files = files
        self._ignored = ignored
        self._problems = problems
        self._catalog = catalog
        self._candidates = Candidates([file for file in files if not file.fault], root, catalog)
        self._solutions: dict[str, Solution] = {}
        self._rejected: dict[SentFile, Unplaced] = {}
        self._in_doubt: set[str] = set()

    def pupil(self, name: str) -> Pupil:
        for problem in self._problems:
            self._choose(problem)
        placed = {file for solution in self._solutions.values() for file in solution.files}
        others = (file for file in self._files if file not in placed)
        unplaced = tuple(self._rejected.get(file) or self._left_over(file) for file in others)
        return Pupil(name, self._solutions, unplaced, frozenset(self._in_doubt))

    def _choose(self, problem: Problem) -> None:
        files = [file for file in self._files if self._may_solve(file, problem)]
        distinct: dict[tuple[str, ...], Solution] = {}
        found = self._candidates.among(files, problem)
        for one in sorted(
            found, key=lambda one: (one.files[0].naming, len(str(one.files[0].name)))
        ):
            first = distinct.setdefault(content_key(one), one) if found[1:] else one
            if first is not one:
                self._reject(one, f"this is a copy of {first.files[0].name}", needs_attention=False)
        rivals = list(distinct.values()) or found
        if chosen := rivals[0] if len(rivals) == 1 else _clear_choice(rivals):
            self._solutions[problem.id] = chosen
            reason = f"{chosen.files[0].name} was taken for {problem.id}, and does not use this"
        elif rivals:
            self._in_doubt.add(problem.id)
            names = [str(one.files[0].name) for one in rivals]
            names[_MAX_NAMED:] = ["another"] if names[_MAX_NAMED:] else []
            reason = f"{listed(names)} could be the solution to {problem.id}; keep only one"
        for one in rivals:
            self._reject(one, reason)

    def _reject(self, solution: Solution, reason: str, *, needs_attention: bool = True) -> None:
        self._rejected |= {file: Unplaced(file, reason, needs_attention) for file in solution.files}

    def _may_solve(self, file: SentFile, problem: Problem) -> bool:
        is_output = problem.is_output_only and _may_be_output(file)
        is_meant = file.problem == problem.id or len(self._problems) == 1
        if is_output and file.problem is None:
            is_meant |= self._with_a_test_named_like(file) == [problem.id]
        is_usable = not file.fault and file not in self._ignored
        return is_meant and is_usable and (is_output or not self._is_scaffolding(file))

    def _with_a_test_named_like(self, file: SentFile) -> list[str]:
        """The ids of the output-only problems that have a test of the file's name."""
        return [
            problem.id
            for problem in self._problems
            if problem.is_output_only
            and any(name.rpartition("/")[2] == file.name.stem for name in problem.tests)
        ]

    def _is_scaffolding(self, file: SentFile) -> bool:
        """Whether a file is a project's, a unit test, or a copy of a grader."""
        rules = (problem.policy.build_rules for problem in self._problems)
        graders = {name for rule in rules for grader in rule.graders for name, _ in grader.files}
        is_test = _UNIT_TEST.fullmatch(str(file.name)) and file.naming is not Naming.FILE
        return is_project_file(file) or bool(is_test) or file.name.name in graders

    def _left_over(self, file: SentFile) -> Unplaced:
        """Explains a file that is in no candidate, and notes the problems that it may be for."""
        meant = [one for one in self._problems if file.problem in (None, one.id)]
        unsolved = {problem.id for problem in meant} - set(self._solutions)
        if lack_outputs := unsolved & self._may_be_stray_output_of(file):
            self._in_doubt |= lack_outputs
            cause = "cannot tell what this is the output for"
            return Unplaced(file, f"{cause}; name it after a test, and its folder after a problem")
        unplaced = Unplaced(file, *self._explain(file, meant, is_missed=bool(unsolved)))
        if unplaced.needs_attention:
            self._in_doubt |= unsolved
        return unplaced

    def _may_be_stray_output_of(self, file: SentFile) -> set[str]:
        """The ids of the problems that a file may be an output for, though it names none."""
        if file.problem or file.fault or file in self._ignored or len(self._problems) == 1:
            return set()
        if _may_be_output(file) and (named := self._with_a_test_named_like(file)):
            return set(named)
        is_output = file.name.suffix in (".out", ".ans") and file.name.name != "a.out"
        return {problem.id for problem in self._problems if is_output and problem.is_output_only}

    def _explain(
        self, file: SentFile, meant: list[Problem], *, is_missed: bool
    ) -> tuple[str, bool]:
        """Why a file is unplaced, and whether that needs attention.

        `is_missed` says whether a problem that it may be `meant` for has no solution.
        """
        ending, language = file.name.suffix, self._catalog.by_ending(file.name.name)
        if file in self._ignored:
            return "this matches --ignore", False
        if any(one.is_output_only and self._may_solve(file, one) for one in meant) and not language:
            return "no test has this name", ending in ENDINGS or is_missed
        if is_project_file(file):
            return file.fault or "this is a project's file, and no solution", False
        if file.fault:
            return file.fault, is_missed or file.fault != ONLINE_TEXT
        if self._is_scaffolding(file):  # with nothing else to judge, it may yet be the solution
            return "this is taken for a test or a grader", bool(language) and not self._solutions
        if language and language.is_used_for_tools and self._solutions:
            return "this is taken for a script that builds or runs a solution", False
        if language:
            return "cannot tell which problem this is for; name it, or its folder, after one", True
        if ending.lower() in _ARCHIVE_ENDINGS:
            return "only zip files are unpacked; unpack this one in its place", True
        is_aside = ending.lower() in _DOCUMENT_ENDINGS and self._solutions and not file.problem
        reason = f"no language has the ending `{ending}`" if ending else "this has no ending"
        return reason, is_missed and not is_aside


def _clear_choice(rivals: list[Solution]) -> Solution | None:
    """The one that has just the problem's name, if the names of the others say nothing.

    `sum.py` is chosen over `scratch.py`, but not over `sum_final.py` or a `main.py` beside it.
    """
    if not rivals or (best := rivals[0].files[0]).naming is Naming.LOOSE:
        return None
    for other in (one.files[0] for one in rivals[1:]):
        if other.problem or (other.is_main and best.name.is_relative_to(other.name.parent)):
            return None
    return rivals[0]
