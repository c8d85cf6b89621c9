"""The file names that are kept for the copies of generated tests."""

import re

from judge.core.diagnostics import Diagnostic, warning

COPY_NAME = re.compile(r"gen-.+-([0-9a-f]{8})\.(?:in|ans)")


def reserved_name(path: str) -> Diagnostic:
    """The warning for a user's file whose name is of the kind kept for generated tests."""
    fix = "rename it, or delete it: names that begin with `gen-` are for generated tests"
    return warning("this file is not read as a test", fix, path)
