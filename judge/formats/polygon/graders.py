"""Graders, which to Polygon are resources that are marked to be compiled with solutions."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from judge.core.programs import Grader
from judge.formats.polygon.descriptor import Descriptor
from judge.formats.polygon.source_types import language_of
from judge.languages.catalog import Catalog
from judge.languages.imports import has_main_function
from judge.languages.language import Language
from judge.languages.reading import read_source


def read_graders(descriptor: Descriptor, catalog: Catalog) -> Iterator[Grader]:
    """One grader for each language that has such resources. Its variants share it."""
    files: dict[str, dict[str, bytes]] = {}
    languages: dict[str, Language] = {}
    for resource in descriptor.root.findall("files/resources/file"):
        if "solution" not in _names(resource, "assets/asset"):
            continue
        path = descriptor.named_file(resource)
        if _names(resource, "stages/stage") == {"run"}:
            descriptor.error(f"{path.name}: files for a solution to open are not supported")
        elif path.is_file():
            for language in _languages(resource, path, catalog):
                languages[language.package_code] = language
                files.setdefault(language.package_code, {})[path.name] = read_source(path)
    for code, language in languages.items():
        yield Grader(code, tuple(files[code].items()), _entry(files[code], language))


def _names(resource: Element, path: str) -> set[str]:
    return {element.get("name", "").lower() for element in resource.findall(path)}


def _languages(resource: Element, path: Path, catalog: Catalog) -> list[Language]:
    """The languages of the types in `for-types`, such as `cpp.*`, or else the file's own."""
    patterns = re.findall(r"[^;:,\s]+", resource.get("for-types", ""))
    if ids := [id for id in map(language_of, patterns) if id]:
        return [catalog.languages[id] for id in ids if id in catalog.languages]
    own = catalog.by_ending(path.name)
    return [own] if own else [catalog.named("c"), catalog.named("cpp")]


def _entry(files: dict[str, bytes], language: Language) -> str | None:
    """The stem of the source that starts the program, or None if the solution itself does."""
    for name, text in files.items():
        if name.endswith(language.extensions or (".py",)):
            stem, code = Path(name).stem, text.decode(errors="replace")
            if has_main_function(code) if language.joins_sources else stem == "main":
                return stem
    return None
