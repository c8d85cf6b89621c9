"""Having a problem's visualizer draw an output. Whatever goes wrong, no verdict changes."""

import re

from judge.checkers.protocols import ICPC_OK, JuryExecutable
from judge.core.diagnostics import JudgeError
from judge.core.limits import MIB
from judge.core.results import Picture
from judge.core.run import Output
from judge.core.wording import size
from judge.engine.plan import PreparedTest
from judge.engine.running.folders import empty_folder, saved
from judge.sandbox.runner import Runner

MAX_PICTURE_SIZE = MIB


def draw(
    runner: Runner, visualizer: JuryExecutable, test: PreparedTest, output: Output
) -> Picture | None:
    """The visualizer's picture of the output, or None if it has nothing to show."""
    path, feedback_dir = saved(runner, output), empty_folder(runner, "pictures")
    command = visualizer.command(
        test.input.path, path, test.answer.path, feedback_dir, test.case.settings
    )
    is_icpc, name = visualizer.protocol == "icpc", visualizer.executable.name
    try:
        run = runner.run(command, path if is_icpc else None)
    except JudgeError as failure:
        return Picture(fault=f"{name} could not be run: {failure}")
    complaint = visualizer.executable.complaint(run, visualizer.limits)
    if complaint and not (is_icpc and run.exit_code == ICPC_OK):
        return Picture(fault=f"{name} {complaint}")
    files = sorted(
        file for file in feedback_dir.glob("*.svg") if file.is_file() and not file.is_symlink()
    )
    drawn = Output.of_file(files[0]) if files else run.stdout
    if drawn.size > MAX_PICTURE_SIZE:
        return Picture(fault=f"{name} drew more than the limit of {size(MAX_PICTURE_SIZE)}")
    with drawn.open() as stream:
        svg = stream.read().decode(errors="replace").strip()
    if svg and not (svg.startswith("<") and re.search(r"<svg\b[^>]*\sxmlns\s*=", svg[:4096])):
        return Picture(fault=f"{name} printed no <svg> element with an xmlns attribute")
    return Picture(svg) if svg else None
