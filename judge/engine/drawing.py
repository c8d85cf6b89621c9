"""Having a problem's visualizer draw an output. Whatever goes wrong, no verdict changes."""

import re

from judge.checkers.protocols import ICPC_OK, Helper
from judge.core.diagnostics import JudgeError
from judge.core.limits import MIB
from judge.core.results import Picture
from judge.core.run import Output
from judge.core.wording import size
from judge.engine.folders import empty_folder, saved
from judge.engine.trial import Test
from judge.sandbox.runner import Runner

LARGEST_PICTURE = MIB


def draw(runner: Runner, visualizer: Helper, test: Test, output: Output) -> Picture | None:
    """None if it has nothing to show."""
    path, desk = saved(runner, output), empty_folder(runner, "easel")
    command = visualizer.command(test.input.path, path, test.answer.path, desk, test.case.rubric)
    is_icpc, name = visualizer.protocol == "icpc", visualizer.executable.name
    try:
        run = runner.run(command, path if is_icpc else None)
    except JudgeError as failure:
        return Picture(fault=f"{name} could not be run: {failure}")
    complaint = visualizer.executable.complaint(run, visualizer.limits)
    if complaint and not (is_icpc and run.exit_code == ICPC_OK):
        return Picture(fault=f"{name} {complaint}")
    files = sorted(file for file in desk.glob("*.svg") if file.is_file() and not file.is_symlink())
    drawn = Output.of_file(files[0]) if files else run.stdout
    if drawn.size > LARGEST_PICTURE:
        return Picture(fault=f"{name} drew more than the limit of {size(LARGEST_PICTURE)}")
    with drawn.open() as stream:
        svg = stream.read().decode(errors="replace").strip()
    if svg and not (svg.startswith("<") and re.search(r"<svg\b[^>]*\sxmlns\s*=", svg[:4096])):
        return Picture(fault=f"{name} printed no <svg> element with an xmlns attribute")
    return Picture(svg) if svg else None
