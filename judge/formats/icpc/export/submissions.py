"""A native problem's solutions, in the folders of an ICPC package."""

import json
import os
from typing import Any

from judge.core.programs import Program
from judge.formats.bundle import BundledProgram
from judge.formats.icpc.export.draft import Dialect, Draft
from judge.formats.icpc.export.expectations import as_exported, demands_of, folder_for
from judge.formats.icpc.export.graders import exported_grader, included_files
from judge.formats.tree import bytes_of, plain_name


def add_submissions(draft: Draft) -> None:
    """Adds the problem's solutions, each in the folder for its expected verdict."""
    tree = draft.tree
    entries: dict[str, dict[str, Any]] = {}
    for solution in draft.problem.authoring.solutions:
        program, label = solution.program, solution.program.path.name
        if program in draft.bundle.outputs and draft.is_legacy:
            tree.lose(f"{label}: {draft.dialect.value} takes programs, and not output files")
            continue
        expectation = as_exported(draft, solution.expectation)
        if (folder := folder_for(draft, expectation)) is None:
            tree.lose(f"{label}: {draft.dialect.value} cannot expect {expectation.text}")
            continue
        name, files = _files_of(draft, program)
        if f"{folder}/{name}" in entries:
            tree.lose(f"{label}: another solution has the same name")
            continue
        tree.add(f"submissions/{folder}", files)
        entry = entries[f"{folder}/{name}"] = demands_of(draft, expectation)
        if entry and draft.is_legacy:
            cause = f"{draft.dialect.value} has only folders"
            tree.lose(f"expectations by group and of scores: {cause}")
        if len(files) > 1 and f"{name}/main.py" in files:
            entry["entrypoint"] = "main.py"
        if draft.dialect is Dialect.DOMJUDGE and any(path.count("/") > 1 for path in files):
            tree.lose(f"the subfolders of {label}: DOMjudge does not read them")
    _add_entries(draft, {name: entry for name, entry in entries.items() if entry})


def _add_entries(draft: Draft, entries: dict[str, dict[str, Any]]) -> None:
    if entries and draft.dialect is Dialect.CURRENT:
        draft.tree.add_yaml("submissions/submissions.yaml", entries)
    details = {
        f"submissions/{name}/": {"entry_point": entry["entrypoint"]}
        for name, entry in entries.items()
        if "entrypoint" in entry
    }
    if details and draft.dialect is Dialect.DOMJUDGE:
        draft.tree.files["submissions.json"] = f"{json.dumps(details, indent=2)}\n".encode()


def _files_of(draft: Draft, program: Program) -> tuple[str, dict[str, bytes]]:
    """The solution's name in the package, and its files by path from its verdict's folder."""
    bundle, name = draft.bundle, plain_name(program.path.name)
    if program in bundle.outputs:
        files = _outputs(draft, bundle.outputs[program])
    elif program in bundle.programs and (graded := _with_grader(draft, bundle.programs[program])):
        files = graded
    else:
        return bundle.files_of(program, name, {})
    name = os.path.splitext(name)[0]
    return name, {f"{name}/{path}": content for path, content in files.items()}


def _outputs(draft: Draft, by_test: dict[str, str]) -> dict[str, bytes]:
    """The output files, with one for each copy of a test that several groups include."""
    return {
        f"{stem}.out": bytes_of(by_test[test])
        for group, folder in draft.places
        for test, stem in draft.tests_in(group, folder).items()
        if test in by_test
    }


def _with_grader(draft: Draft, staged: BundledProgram) -> dict[str, bytes]:
    """The solution's files with those of include/, or none if that has none for its language.

    BAPCtools and DOMjudge do not read include/, and the tools that do will replace these copies.
    """
    grader = exported_grader(draft.problem, staged.language.package_code)
    if grader is None or not staged.stage.grader:
        return {}
    sources = {staged.stage.main, *staged.stage.others} & set(staged.stage.grader)
    own = {name: content for name, content in staged.files().items() if name not in sources}
    included = included_files(draft, grader)
    if staged.stage.solution in included:
        draft.tree.lose(
            f"a solution called {staged.stage.solution}: the grader's driver replaces it"
        )
    return own | included
