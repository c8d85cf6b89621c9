"""problem.xml, read with complaints collected, and the files that it names."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from judge.core.diagnostics import BadInput, Diagnostic, error, warning
from judge.core.limits import MIB
from judge.core.paths import stays_within
from judge.core.programs import Program
from judge.core.wording import size
from judge.parsing.values import Invalid

MAX_XML_BYTES = 16 * MIB

T = TypeVar("T")

_LANGUAGES = (
    ("python.pypy3*", "pypy"),
    ("python.pypy2*", "python2"),
    ("python.2*", "python2"),
    ("python*", "python"),
    ("cpp*++23*", "cpp23"),
    ("cpp*++1[147]*", "cpp17"),
    ("cpp.ms2017*", "cpp17"),
    ("cpp*", "cpp"),
    ("c.*", "c"),
    ("javascript*", "javascript"),
    ("java*", "java"),
    ("kotlin*", "kotlin"),
    ("rust*", "rust"),
    ("go*", "go"),
)
"""The judge's language for each pattern of Polygon's compiler names. The first match counts.

Any other source goes by its ending, as those in C#, Pascal, Haskell, Ruby and PHP do.
"""


class _WithoutEntities(TreeBuilder):
    def doctype(self, name: str, pubid: str, system: str) -> None:
        raise ParseError("it has a DOCTYPE, whose entities could expand without end")


class Descriptor:
    """A package's parsed problem.xml, whose top element is `root`.

    Its methods convert the values and resolve the paths that the XML has, and collect errors and
    warnings in `diagnostics`. Constructing it raises BadInput if the file cannot be parsed.
    """

    def __init__(self, file: Path, diagnostics: list[Diagnostic]) -> None:
        self.file = file
        self._diagnostics = diagnostics
        try:
            with file.open("rb") as stream:
                data = stream.read(MAX_XML_BYTES + 1)
            if len(data) > MAX_XML_BYTES:
                raise ParseError(f"it is over the limit of {size(MAX_XML_BYTES)}")
            parser = XMLParser(target=_WithoutEntities())
            parser.feed(data)
            self.root: Element = parser.close()
        except (OSError, ParseError, ValueError, LookupError) as failure:
            line = getattr(failure, "position", [None])[0]
            raise BadInput(f"cannot read the package: {failure}", "", file, line) from None

    def error(self, cause: str, fix: str = "") -> None:
        self._diagnostics.append(error(cause, fix, self.file))

    def warn(self, cause: str) -> None:
        self._diagnostics.append(warning(cause, file=self.file))

    def value(self, name: str, text: str | None, convert: Callable[[str], T], default: T) -> T:
        """Converts a text from the XML. If it is missing or invalid, the result is `default`."""
        try:
            return default if text is None else convert(text)
        except Invalid as invalid:
            self.error(f"{name}: {invalid.cause}")
            return default

    def path(self, name: str) -> Path:
        """The path of a file in the package, which need not exist. Refuses one that leads out."""
        folder = self.file.parent
        path = folder / name.replace("\\", "/")
        if not stays_within(path, folder):
            raise BadInput(f"`{name}` leads out of the package", file=self.file)
        return path

    def program(self, element: Element | None) -> Program | None:
        """The program whose `source` is in this element."""
        source = None if element is None else element.find("source")
        if source is None:
            return None
        path, kind = self.path(source.get("path", "")), source.get("type", "")
        if not path.is_file():
            self.error(f"`{source.get('path')}` is named, but is not in the package")
        return Program(path, next((id for glob, id in _LANGUAGES if fnmatchcase(kind, glob)), None))
