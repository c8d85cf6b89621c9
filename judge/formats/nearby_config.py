"""The judge.yaml beside or above a loose source, which the user may not have written.

The judge runs a language's tools outside the sandbox, to ask for their versions. So a judge.yaml
that is only near the source may name no tool of its own, and may not widen what programs can read.
"""

import re
from pathlib import Path

from msgspec.structs import replace

from judge.core.diagnostics import BadInput, Diagnostic, note
from judge.core.programs import Program
from judge.core.wording import shown
from judge.formats.loading import LoadedProblem
from judge.formats.workspace import nearest_config
from judge.languages.catalog import Catalog, built_in, load_catalog
from judge.languages.language import Language
from judge.parsing.yaml_files import YamlReader


def with_nearby_config(
    loaded: LoadedProblem, program: Program, reader: YamlReader
) -> LoadedProblem:
    """The loose problem, with what the judge.yaml nearest to the program adds to its catalog.

    A language that the current folder's judge.yaml changes stays as that has it.
    """
    config = nearest_config(program.path.parent)
    if config is None or config == loaded.workspace.config:
        return loaded
    current, nearby, usual = loaded.catalog, load_catalog(config, reader), built_in(reader)
    added, kept = _changed(nearby, usual), _changed(current, usual)
    catalog = replace(
        _with_languages(usual, added, kept),
        include=tuple(dict.fromkeys((*current.include, *nearby.include))),
    )
    if Path.cwd().is_relative_to(config.parent.resolve()):
        return replace(loaded, catalog=catalog)

    notes: list[Diagnostic] = []
    for id in sorted(added.keys() - kept.keys()):
        if demand := _demand(added[id], current):
            cause = (
                f"the language `{id}` {demand}, which only the current folder's judge.yaml may do"
            )
            if catalog.language_of(program).id == id:
                fix = f"if you trust the file, run the judge in {shown(config.parent)}"
                raise BadInput(cause, fix, config)
            notes.append(note(f"part of {shown(config)} is not used: {cause}"))
            del added[id]
    catalog = replace(catalog, languages=_with_languages(usual, added, kept).languages)
    return replace(loaded, catalog=catalog, warnings=(*loaded.warnings, *notes))


def _changed(catalog: Catalog, usual: Catalog) -> dict[str, Language]:
    return {id: one for id, one in catalog.languages.items() if one != usual.languages.get(id)}


def _with_languages(catalog: Catalog, *layers: dict[str, Language]) -> Catalog:
    """The catalog with each layer's languages last, where they win the endings that they claim."""
    languages = catalog.languages
    for layer in layers:
        languages = {id: one for id, one in languages.items() if id not in layer} | layer
    return replace(catalog, languages=languages)


def _demand(language: Language, trusted: Catalog) -> str | None:
    """What the language asks for that none of the trusted ones does, if anything."""
    others = trusted.languages.values()
    tools = {tool for other in others for tool in other.tools}
    tools |= {other for tool in tools for other in trusted.tool_spec(tool).otherwise}
    for tool in language.tools:
        versioned = (re.fullmatch(rf"{re.escape(known)}(-?[0-9.]+)?", tool) for known in tools)
        if not any(versioned):  # g++-14 and python3.13 will do
            return f"names the tool `{shown(tool) if '/' in tool else tool}`"
    paths = {path for other in others for path in other.read}
    return next((f"asks to read {path}" for path in language.read if path not in paths), None)
