"""Having a problem's visualizer draw an output. Whatever goes wrong, no verdict changes."""

import re
from base64 import b64encode
from pathlib import Path

from msgspec.structs import replace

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

_BITMAPS = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}


def draw(
    runner: Runner, visualizer: JuryExecutable, test: PreparedTest, output: Output
) -> Picture | None:
    """The visualizer's picture of the output, or None if it has nothing to show."""
    path, feedback_dir = saved(runner, output), empty_folder(runner, "pictures")
    settings = test.settings
    if settings.visualizer_args is not None:
        settings = replace(settings, checker_args=settings.visualizer_args)
    command = visualizer.command(test.input.path, path, test.answer.path, feedback_dir, settings)
    is_icpc, name = visualizer.protocol == "icpc", visualizer.executable.name
    try:
        run = runner.run(command, path if is_icpc else None)
    except JudgeError as failure:
        return Picture(fault=f"{name} could not be run: {failure}")
    complaint = visualizer.executable.complaint(run, visualizer.limits)
    if complaint and not (is_icpc and run.exit_code == ICPC_OK):
        return Picture(fault=f"{name} {complaint}")
    file = _picture_file(feedback_dir)
    drawn = Output.of_file(file) if file else run.stdout
    if drawn.size > MAX_PICTURE_SIZE:
        return Picture(fault=f"{name} drew more than the limit of {size(MAX_PICTURE_SIZE)}")
    with drawn.open() as stream:
        content = stream.read()
    if file and file.suffix in _BITMAPS:
        return Picture(_svg_around(content, _BITMAPS[file.suffix]))
    svg = content.decode(errors="replace").strip()
    if svg and not (svg.startswith("<") and re.search(r"<svg\b[^>]*\sxmlns\s*=", svg[:4096])):
        return Picture(fault=f"{name} printed no <svg> element with an xmlns attribute")
    return Picture(svg) if svg else None


def _picture_file(folder: Path) -> Path | None:
    """The picture in the folder. One that is meant for the team comes before the judges'."""
    files = (file for file in folder.iterdir() if file.suffix in (".svg", *_BITMAPS))
    regular = (file for file in files if file.is_file() and not file.is_symlink())
    return min(regular, key=lambda file: (file.stem != "teamimage", file.name), default=None)


def _svg_around(bitmap: bytes, media_type: str) -> str:
    """A bitmap as SVG, which is the one kind of picture that reports and pages deal with."""
    address = f"data:{media_type};base64,{b64encode(bitmap).decode()}"
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 480" width="640" height="480">'
        f'<image width="640" height="480" href="{address}"/></svg>'
    )
