"""A task's graders and stubs, laid out as the judge builds them.

CMS calls a submission after its task, and may start it from `stub`. The judge calls it `solution`,
and starts from `grader`. Where a source can tell, a small file is added that joins the two names.
"""

from collections.abc import Iterator
from pathlib import Path

from judge.core.programs import Grader
from judge.formats.cms.folder import TaskFolder
from judge.languages.language import Language
from judge.languages.reading import read_source

_HEADERS = {"c": (".h", ".hpp"), "pascal": ("lib.pas",)}
_SOLUTION_ALIASES = {
    "python": b"import sys\n\nimport solution\n\nsys.modules[__name__] = solution\n",
    "rust": b'include!("solution.rs");\n',
    "pascal": b"{$I solution.pas}\n",
}
_JAVA_STUB_STARTER = b"""public class grader {
    public static void main(String[] args) throws Throwable {
        stub.main(args);
    }
}
"""


def is_grader_file(path: Path) -> bool:
    return path.stem in ("grader", "stub") or path.name.endswith(_HEADERS["pascal"])


def read_graders(task: TaskFolder, stems: tuple[str, ...]) -> Iterator[Grader]:
    """A grader for each language that has a file in sol/ with one of the stems; the first wins."""
    entries = {
        language.id: (language, path)
        for stem in reversed(stems)
        for path in task.files_called(f"sol/{stem}")
        if (language := task.catalog.by_ending(path.name))
    }
    for language, path in entries.values():
        if language.joins_sources or language.imports in _SOLUTION_ALIASES:
            content = _headers(task, language) | _entry_files(task.name, language, path)
            yield Grader(language.package_code, tuple(content.items()))
        else:
            task.warn(f"graders in {language.name} are not supported", file=str(path))


def _headers(task: TaskFolder, language: Language) -> dict[str, bytes]:
    endings = _HEADERS.get(language.imports, ())
    paths = task.files_in("sol", lambda path: path.name.endswith(endings))
    return {path.name: read_source(path) for path in paths}


def _entry_files(name: str, language: Language, path: Path) -> dict[str, bytes]:
    ending = language.extensions[0]
    if language.imports == "java" and path.stem == "stub":
        return {"stub.java": read_source(path), "grader.java": _JAVA_STUB_STARTER}
    files = {f"grader{ending}": read_source(path)}
    alias = _SOLUTION_ALIASES.get(language.imports)
    if alias and name.isidentifier() and name not in ("solution", "grader"):
        files[name + ending] = alias
    return files
