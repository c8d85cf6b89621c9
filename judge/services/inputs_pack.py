"""The inputs of an output-only problem, for contestants to download."""

import io
import zipfile

from judge.engine.engine import Engine
from judge.engine.preparing.prepare import prepare
from judge.formats.loading import LoadedProblem


def zipped_inputs(engine: Engine, loaded: LoadedProblem) -> bytes:
    """A zip file with `NAME.in` for each test. Those that are generated are made first."""
    content = io.BytesIO()
    with (
        prepare(engine, loaded) as prepared,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as pack,
    ):
        for test in prepared.tests:
            with test.input.open() as stream:
                pack.writestr(f"{test.name}.in", stream.read())
    return content.getvalue()
