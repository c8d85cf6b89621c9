"""The judge's own format: problem.yaml, with tests in testdata/. See docs/problems.md."""

from typing import TYPE_CHECKING

from judge.core.problem import Problem
from judge.formats.format import Format, ProblemFolder, Writer
from judge.formats.workspace import SPEC

if TYPE_CHECKING:
    from judge.formats.bundle import Bundle
    from judge.formats.tree import Tree


def _read(folder: ProblemFolder) -> Problem:
    from judge.formats.native.spec import read_problem

    return read_problem(folder)


def _write(bundle: "Bundle") -> "Tree":
    from judge.formats.native.writer import to_native

    return to_native(bundle)


FORMAT = Format(
    markers=(SPEC,),
    detect=lambda folder: True,
    read=_read,
    writers=(Writer("native", "the judge's own", _write),),
)
