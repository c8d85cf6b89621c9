"""A package while it is being written, with the decisions that all of its parts share."""

from enum import Enum

from judge.core.programs import Compare
from judge.core.testcases import Aggregation, Group
from judge.formats.bundle import Bundle
from judge.formats.tree import Tree, plain_name


class Dialect(Enum):
    """The variants of the format that can be written. Each value is what messages call it."""

    CURRENT = "the format"
    PROBLEMTOOLS = "problemtools"
    """Version 2023-07-draft as problemtools reads it: with the legacy groups and submissions."""
    LEGACY = "the legacy format"
    DOMJUDGE = "DOMjudge"
    """The legacy format, as far as DOMjudge reads it, with DOMjudge's own additions."""


class Draft:
    """The problem to export, the tree that is filled, and how the one maps to the other."""

    def __init__(self, bundle: Bundle, dialect: Dialect) -> None:
        self.bundle = bundle
        self.problem = problem = bundle.problem
        self.dialect = dialect
        self.tree = Tree(zip_has_top_folder=dialect is not Dialect.DOMJUDGE)
        self.is_legacy = dialect is not Dialect.CURRENT
        """Whether data/ and submissions/ follow the legacy rules."""
        self.has_legacy_layout = dialect in (Dialect.LEGACY, Dialect.DOMJUDGE)
        """Whether problem.yaml and the other folders do too."""

        has_judge = bool(problem.checking.checkers or problem.task.interactor)
        comparison = problem.checking.comparison
        is_default = comparison and comparison.mode is Compare.TOKENS and not has_judge
        self.default_comparison = comparison if is_default else None
        """The problem's comparison, if the format's default output validator can make it."""
        self.validator_scores = (
            has_judge
            and problem.scoring.is_scored
            and any(group.aggregation is not Aggregation.ALL for group in problem.groups)
        )
        """Whether the output validator gives each test a score, and not only a verdict."""

        self.secret = [group for group in problem.groups if group.name != "sample"]
        self.folders = {"sample": "sample"} | {
            group.name: f"secret/{name}"
            for name, group in zip(
                numbered([group.name for group in self.secret], 2), self.secret, strict=True
            )
        }
        """Each group's place under data/."""

    @property
    def places(self) -> list[tuple[Group, str]]:
        """Each group with its place. The format insists on secret tests, so samples may be both."""
        places = [(group, self.folders[group.name]) for group in self.problem.groups]
        return places if self.secret else [*places, (self.problem.groups[0], "secret/01-sample")]

    def tests_in(self, group: Group, folder: str) -> dict[str, str]:
        """The path under data/, without an ending, of each test of the group in this place."""
        names = numbered([name.partition("/")[2] for name in group.tests])
        return {test: f"{folder}/{name}" for test, name in zip(group.tests, names, strict=True)}


def numbered(names: list[str], min_digits: int = 1) -> list[str]:
    """The names with numbers in front, because the format orders things by name."""
    digits = max(len(str(len(names))), min_digits)
    return [f"{number:0{digits}}-{plain_name(name)}" for number, name in enumerate(names, 1)]
