"""hash.json, which has the SHA-256 of every input and answer."""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from judge.core.diagnostics import BadInput, Diagnostic, Status, error, warning
from judge.formats.library_checker.info import read_text
from judge.formats.lockfile import Digest

_FIX = "restore it from version control, or write it with `generate.py --dev`"


def read_hashes(
    file: Path, tests: Iterable[str], diagnostics: list[Diagnostic]
) -> dict[str, tuple[str, str]]:
    """The hashes of each test's input and answer. The file must list these tests and no others."""
    if not os.path.lexists(file):
        cause = "this is missing, so nothing shows that the tests are the site's"
        diagnostics.append(warning(cause, _FIX, file))
        return {}
    try:
        digests = msgspec.json.decode(read_text(file), type=dict[str, Digest])
    except (ValueError, RecursionError, msgspec.DecodeError) as failure:
        raise BadInput(f"cannot read the hashes: {failure}", _FIX, file) from None
    stems = {test: test.rpartition("/")[2] for test in tests}
    wanted = {stem + ending for stem in stems.values() for ending in (".in", ".out")}
    if differing := sorted(wanted ^ digests.keys()):
        first = differing[0]
        cause = f"{first} has no hash" if first in wanted else f"{first} is not a test in info.toml"
        diagnostics.append(error(cause, _FIX, file, status=Status.FAILED))
        return {}
    return {test: (digests[f"{stem}.in"], digests[f"{stem}.out"]) for test, stem in stems.items()}
