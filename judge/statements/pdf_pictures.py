"""Pictures that are PDF files, as LaTeX's often are, in a form that a browser can show."""

import shutil
import time
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from judge.core.diagnostics import BadInput
from judge.core.limits import MIB
from judge.statements.tools import DOCUMENT_LIMITS, Tools
from judge.statements.typesetting import typeset

MAX_EMBEDDED_BYTES = 4 * MIB

_ONE_PICTURE = '#set page(width: auto, height: auto, margin: 0pt)\n#image("picture")'


def embedded_pdfs(tools: Tools, paths: Iterable[Path]) -> dict[Path, str]:
    """A `data:` address of an SVG for each PDF, as far as one document's time and size allow."""
    addresses, room = {}, MAX_EMBEDDED_BYTES
    deadline = time.monotonic() + DOCUMENT_LIMITS.wall_time
    for path in dict.fromkeys(paths):
        with suppress(BadInput, OSError):
            if time.monotonic() < deadline and path.stat().st_size <= room:
                shutil.copyfile(path, tools.folder / "picture")
                svg = typeset(tools, _ONE_PICTURE, "svg", DOCUMENT_LIMITS).content
                if len(svg) <= room:
                    addresses[path] = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
                    room -= len(svg)
    return addresses
