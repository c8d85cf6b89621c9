"""An exported package's data/ folder: its tests, their groups, and the tests of the jury."""

import os
from typing import Any

from judge.core.testcases import Group, TestSettings
from judge.formats.documents import display_files
from judge.formats.icpc.export.arguments import output_arguments
from judge.formats.icpc.export.draft import Draft, numbered
from judge.formats.icpc.export.scoring import group_scoring, scoring_of_each_test, total_scoring
from judge.formats.tree import bytes_of
from judge.parsing.text import normalised


def add_tests(draft: Draft) -> None:
    """Adds each group as a folder. A test that several groups include is copied into each."""
    for group, folder in draft.places:
        _add_group(draft, group, folder)
    for folder, config in total_scoring(draft).items():
        _add_config(draft, folder, config)


def add_jury_tests(draft: Draft) -> None:
    tests = draft.problem.authoring.jury_tests
    if tests and draft.is_legacy:
        draft.tree.lose(f"jury_tests/: {draft.dialect.value} has no tests of its validators")
        return
    names = numbered([test.case.name.split("/", 2)[-1] for test in tests])
    for name, test in zip(names, tests, strict=True):
        stem = f"data/{test.kind}/{name}"
        for ending, content in test.files.items():
            as_judged = content if draft.problem.policy.raw_tests else normalised(bytes_of(content))
            draft.tree.files[f"{stem}.{ending}"] = as_judged
        config = _arguments(draft, test.case.settings, None)
        if test.output is None:
            config.pop("output_validator_args", None)
        if config:
            draft.tree.add_yaml(f"{stem}.yaml", config)


def _add_group(draft: Draft, group: Group, folder: str) -> None:
    is_secret = folder != "sample"
    arguments = _arguments(draft, draft.problem.settings_of(group), group if is_secret else None)
    scoring = group_scoring(draft, group, is_secret=is_secret)
    _add_config(draft, f"data/{folder}", scoring | arguments)
    for test, stem in draft.tests_in(group, folder).items():
        if is_secret and (own_scoring := scoring_of_each_test(draft, group)):
            # In DOMjudge, a subgroup inherits nothing.
            _add_config(draft, f"data/{stem}", own_scoring | arguments)
            stem = f"{stem}/{os.path.basename(stem)}"
        given, answer = draft.bundle.tests[test]
        if draft.problem.objective and not (is_secret or answer.size):
            draft.tree.lose(
                f"that {test} needs no answer: other tools want a valid output there, so add one"
            )
        draft.tree.files |= {f"data/{stem}.in": given.path, f"data/{stem}.ans": answer.path}
        if not is_secret:
            _add_display_files(draft, test, f"data/{stem}")


def _add_display_files(draft: Draft, test: str, stem: str) -> None:
    """Adds the files that say how a sample is shown. The legacy format has only `.interaction`."""
    files: dict[str, bytes | str] = {
        **display_files(draft.problem.files, draft.problem.tests[test])
    }
    if draft.is_legacy:
        for ending in sorted(files.keys() - {"interaction"}):
            draft.tree.lose(f"the samples' .{ending} files: {draft.dialect.value} has none")
            del files[ending]
    elif "interaction" in files:  # the format then asks for both of these
        files.setdefault("in.download", draft.bundle.tests[test][0].path)
        files.setdefault("ans.download", b"")
    draft.tree.files |= {f"{stem}.{ending}": content for ending, content in files.items()}


def _arguments(draft: Draft, settings: TestSettings, scored: Group | None) -> dict[str, Any]:
    """The keys that give the validators their arguments."""
    sides = {
        "input": list(settings.validator_args),
        "output": output_arguments(draft, settings, scored),
    }
    if not draft.is_legacy:
        return {f"{side}_validator_args": args for side, args in sides.items() if args}
    for side, args in sides.items():
        if " ".join(args).split() != args:
            draft.tree.lose(f"spaces within the {side} validator's arguments")
    return {f"{side}_validator_flags": " ".join(args) for side, args in sides.items() if args}


def _add_config(draft: Draft, folder: str, config: dict[str, Any]) -> None:
    if not draft.is_legacy:  # the file, even if empty, is what makes the folder a group
        draft.tree.add_yaml(f"{folder}/test_group.yaml", config)
    elif config:  # DOMjudge refuses a package with an empty one
        draft.tree.add_yaml(f"{folder}/testdata.yaml", config)
