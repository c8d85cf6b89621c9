"""Submissions to output-only problems, which are files of output and not programs."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.checkers.protocols import Helper
from judge.core.diagnostics import JudgeError
from judge.core.problem import Problem
from judge.core.results import CaseResult, Outcome
from judge.core.run import Output
from judge.core.verdict import Verdict
from judge.core.wording import beginning, size
from judge.engine.case import judge_error
from judge.engine.checking import check_output
from judge.engine.drawing import draw
from judge.engine.trial import Jury, Test
from judge.formats.archives import is_archive
from judge.formats.listing import entries, files_below
from judge.sandbox.runner import Runner

ENDINGS = (".out", ".ans", ".txt")


class HandedIn(Struct, frozen=True):
    files: dict[str, str]
    """The path of the output for each test that has one."""

    @classmethod
    def at(cls, path: Path, problem: Problem) -> "HandedIn":
        """An output is named as its test is. It may leave out the group if that is no help."""
        names = [case.name for case in (problem.origin or problem).cases]
        if not path.is_dir() and len(names) == 1:
            return cls({names[0]: str(path)})
        found = dict(files_below(path)) if path.is_dir() else {path.name: str(path)}
        stems = {  # of two endings, the earlier wins
            name.removesuffix(ending): file
            for ending in reversed(ENDINGS)
            for name, file in found.items()
            if name.endswith(ending)
        }
        by_suffix: dict[str, list[str]] = {}
        for name in names:
            parts = name.split("/")
            for start in range(len(parts)):
                by_suffix.setdefault("/".join(parts[start:]), []).append(name)
        shortest_first = sorted(stems.items(), key=lambda item: len(item[0]))
        return cls(
            {by_suffix[s][0]: f for s, f in shortest_first if len(by_suffix.get(s, ())) == 1}
        )

    def judge(
        self, runner: Runner, jury: Jury, test: Test, most: int, visualizer: Helper | None
    ) -> CaseResult:
        name = test.case.name
        if name not in self.files:
            return CaseResult(name, Verdict.WA, message=f"there is no output file {name}.out")
        try:
            output = Output.of_file(self.files[name])
            if output.size > most:
                outcome = Outcome(Verdict.OLE, f"the file is over the output limit, {size(most)}")
            else:
                outcome = check_output(runner, jury, test, output)
        except (JudgeError, OSError) as failure:
            return judge_error(test, failure)
        result = CaseResult.of(name, outcome, beginning(output.head, lines=12, width=100))
        if visualizer and outcome.verdict.is_about_output:
            return replace(result, picture=draw(runner, visualizer, test, output))
        return result


def output_sets(folder: Path, problem: Problem) -> list[Path]:
    """The folder itself if it has outputs, or else the folders and archives in it."""
    parts = [Path(e.path) for e in entries(folder) if os.path.isdir(e) or is_archive(e.name)]
    return [folder] if not parts or HandedIn.at(folder, problem).files else parts
