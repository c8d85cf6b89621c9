"""A program in a row: a solution, or a problem's checker."""

from judge.core.programs import Program
from judge.core.wording import quoted, suggestion
from judge.formats.memory import as_bytes
from judge.formats.rows.fields import Row, optional, required
from judge.languages.catalog import Catalog
from judge.languages.language import Language
from judge.parsing.values import Invalid

_CODE_CONTESTS_LANGUAGES = {1: "python2", 2: "cpp", 3: "python", 4: "java"}


def read_program(row: Row, catalog: Catalog, stem: str, default_language: str) -> Program:
    """The program in a row's `source` and `language`, as a file with this stem."""
    number = row.get("language")
    name = _CODE_CONTESTS_LANGUAGES.get(number) if type(number) is int else None
    language = language_called(name or optional(row, "language", str) or default_language, catalog)
    text = as_bytes(required(row, "source", str))
    return Program.from_text(stem + "".join(language.extensions[:1]), text, language.id)


def language_called(name: str, catalog: Catalog) -> Language:
    """The language with this id or, in any case of letters, this name, ICPC code or file ending."""
    if name in catalog.languages:
        return catalog.languages[name]
    folded = name.lower().replace(" ", "")
    for language in catalog.languages.values():
        if folded in (language.id, language.name.lower(), language.package_code):
            return language
    if claimant := catalog.by_ending(f"a.{folded}"):
        return claimant
    fix = "add it in judge.yaml" if folded == "python2" else suggestion(name, catalog.languages)
    raise Invalid(f"no language is called {quoted(name)}", fix)
