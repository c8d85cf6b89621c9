"""Packages from Codeforces Polygon, which have a problem.xml."""

from judge.core.problem import Problem
from judge.formats.format import Format, ProblemFolder


def _detect(folder: ProblemFolder) -> bool:
    return (folder.path / "problem.xml").exists() and not folder.declares_judge_version


def _read(folder: ProblemFolder) -> Problem:
    from judge.formats.polygon.package import read_polygon

    return read_polygon(folder.path, folder.catalog, folder.diagnostics)


FORMAT = Format(markers=("problem.xml",), detect=_detect, read=_read)
