"""A problem's graders: a folder for each language, whose files are built with the solution."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from judge.core.diagnostics import Refusal
from judge.core.programs import Grader
from judge.core.wording import suggestion
from judge.formats.listing import entries, is_litter
from judge.formats.native.programs import Programs
from judge.languages.folders import files_of, substituted
from judge.languages.language import Language
from judge.languages.reading import read_source
from judge.parsing.fields import Field


def read_graders(
    field: Field, programs: Programs, constants: Mapping[str, str]
) -> Iterator[Grader]:
    if (name := field.read(str, None)) is None:
        return
    folders = [entry for entry in entries(programs.folder / name) if entry.is_dir()]
    if not folders:
        fix = f"add one for each language, such as {name}/cpp/ with a grader.cpp"
        field.error(f"there are no folders in `{name}`", fix)
    languages = programs.catalog.languages
    for entry in folders:
        if entry.name not in languages:
            field.error(f"no language is called `{entry.name}`", suggestion(entry.name, languages))
            continue
        try:
            yield _grader(
                Path(entry.path), languages[entry.name], programs.folder, constants, field
            )
        except Refusal as refusal:
            field.error(str(refusal.diagnostics[0]))


def _grader(
    folder: Path, language: Language, home: Path, constants: Mapping[str, str], field: Field
) -> Grader:
    paths = {
        name: path for name, path in files_of(folder, home).items() if not is_litter(path.name)
    }
    endings = language.extensions or (".py",)
    if not {f"{stem}{ending}" for stem in ("grader", "Grader") for ending in endings} & set(paths):
        cause = f"{folder.parent.name}/{folder.name} has no grader{endings[0]}"
        field.error(cause, "give that name to the file with the entry point")
    files = tuple((name, substituted(read_source(path), constants)) for name, path in paths.items())
    return Grader("python3" if language.id == "python" else language.id, files)
