"""The problems of Library Checker's repository, which have an info.toml."""

from judge.core.problem import Problem
from judge.formats.format import Format, ProblemFolder


def _detect(folder: ProblemFolder) -> bool:
    has_layout = (folder.path / "info.toml").exists() and (folder.path / "gen").is_dir()
    return has_layout and not folder.declares_judge_version


def _read(folder: ProblemFolder) -> Problem:
    from judge.formats.library_checker.package import read_library_checker

    return read_library_checker(folder.path, folder.diagnostics)


FORMAT = Format(markers=("info.toml",), companions=("gen/",), detect=_detect, read=_read)
