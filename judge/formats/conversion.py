"""Which conversions there are: a package is imported, and a problem of one's own is exported."""

from judge.core.diagnostics import BadInput
from judge.formats.format import Writer
from judge.formats.loading import LoadedProblem
from judge.formats.registry import FORMATS, OWN_FORMAT

(_IMPORTER,) = OWN_FORMAT.writers

EXPORTERS = {
    writer.name: writer
    for format in FORMATS
    if format is not OWN_FORMAT
    for writer in format.writers
}


def importer_for(loaded: LoadedProblem) -> Writer:
    """The writer that turns this package into a native problem. Refuses one that is native."""
    if loaded.format is OWN_FORMAT:
        folder = loaded.problem.files.folder
        raise BadInput("this is a native problem already", "copy its folder", folder)
    return _IMPORTER


def exporter_for(loaded: LoadedProblem, name: str) -> Writer:
    """The writer of this name, for exporting a native problem. Refuses any other problem."""
    if loaded.format is not OWN_FORMAT:
        raise BadInput("only a native problem can be exported", "run `judge import` on it first")
    return EXPORTERS[name]
