"""An exported package's data/ folder: the tests, the jury's tests, and the groups' scoring."""

import re
import shlex
from typing import Any
from urllib.parse import quote

from judge.core.testcases import Aggregation, Group, TestSettings
from judge.core.wording import points
from judge.formats.documents import display_files
from judge.formats.file_tree import bytes_of
from judge.formats.icpc.export.draft import Dialect, Draft, numbered, output_arguments, share_of
from judge.parsing.text import normalised

_AGGREGATIONS = {Aggregation.ALL: "pass-fail", Aggregation.SUM: "sum", Aggregation.MIN: "min"}


def add_tests(draft: Draft) -> None:
    """Adds each group as a folder. A test that several groups include is copied into each."""
    for group, folder in draft.places:
        _add_group(draft, group, folder)
    for folder, config in _total_scoring(draft).items():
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
    scoring = _group_scoring(draft, group, is_secret=is_secret)
    _add_config(draft, f"data/{folder}", scoring | arguments)
    for test, stem in draft.tests_in(group, folder).items():
        given, answer = draft.contents.tests[test]
        if draft.problem.objective and not (is_secret or answer.size):
            draft.tree.lose(
                f"that {test} needs no answer: other tools want a valid output there, so add one"
            )
        draft.tree.files |= {f"data/{stem}.in": given.path, f"data/{stem}.ans": answer.path}
        if not is_secret:
            _add_display_files(draft, test, f"data/{stem}")


def _add_display_files(draft: Draft, test: str, stem: str) -> None:
    """Adds the files that say how a sample is shown. The legacy format has only `.interaction`."""
    problem = draft.problem
    files: dict[str, bytes | str] = {**display_files(problem.files, problem.tests[test])}
    if draft.is_legacy:
        for ending in sorted(files.keys() - {"interaction"}):
            draft.tree.lose(f"the samples' .{ending} files: {draft.dialect.value} has none")
            del files[ending]
    elif "interaction" in files:  # the format then asks for both of these
        files.setdefault("in.download", draft.contents.tests[test][0].path)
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
    # Other tools split these at spaces, so the adapter gets them escaped.
    sides["input"] = [re.sub(r"[\s%]", lambda found: quote(found[0]), a) for a in sides["input"]]
    if draft.dialect is Dialect.DOMJUDGE:  # it reads no testdata.yaml, so the adapter has these
        del sides["output"]
    for side, args in sides.items():
        if " ".join(args).split() != args:
            key = "validator_args" if side == "input" else "checker_args"
            cause = f"{draft.dialect.value} would split the `{key}` {shlex.join(args)} at spaces"
            draft.tree.refuse(cause, "use arguments without spaces, or `--format icpc`")
    return {f"{side}_validator_flags": " ".join(args) for side, args in sides.items() if args}


def _add_config(draft: Draft, folder: str, config: dict[str, Any]) -> None:
    if not draft.is_legacy:  # the file, even if empty, is what makes the folder a group
        draft.tree.add_yaml(f"{folder}/test_group.yaml", config)
    elif config:
        draft.tree.add_yaml(f"{folder}/testdata.yaml", config)


def _group_scoring(draft: Draft, group: Group, *, is_secret: bool) -> dict[str, Any]:
    if not draft.problem.scoring.is_scored:
        return {}
    if draft.is_legacy:
        return _legacy_scoring(draft, group)
    return _current_scoring(draft, group) if is_secret else {}


def _total_scoring(draft: Draft) -> dict[str, dict[str, Any]]:
    """The keys for the folders above the groups, by each folder's path."""
    problem = draft.problem
    if not problem.scoring.is_scored:
        return {}
    if not draft.is_legacy:
        whole = "unbounded" if problem.objective else round(draft.max_score)
        return {"data/secret": {"max_score": whole}}
    common = {"on_reject": "continue"}
    if not problem.objective:
        common["range"] = f"0 {draft.max_score!r}"
    return {
        "data": common | {"grader_flags": "ignore_sample"},
        "data/secret": common | {"grader_flags": _with_leniency(draft, "sum first_error")},
        **{
            f"data/{folder}": {"on_reject": "break", "grader_flags": "sum", "range": _range(group)}
            for folder, group in draft.gated.items()
        },
    }


def _current_scoring(draft: Draft, group: Group) -> dict[str, Any]:
    if group.points % 1:
        cause = (
            f"{group.name} has {points(group.points)} points, and the format takes whole numbers"
        )
        draft.tree.refuse(cause, "change them, or use `--format problemtools`")
    config = {
        "max_score": "unbounded" if draft.problem.objective else round(group.points),
        "score_aggregation": _AGGREGATIONS[group.aggregation],
    }
    return config | ({"require_pass": sorted(group.requires)} if group.requires else {})


def _legacy_scoring(draft: Draft, group: Group) -> dict[str, Any]:
    is_sum = group.aggregation is Aggregation.SUM
    config: dict[str, Any] = {
        "on_reject": "continue" if is_sum else "break",
        "grader_flags": _with_leniency(draft, "sum") if is_sum else "min",
    }
    if draft.problem.objective:
        return config
    return config | {"accept_score": share_of(group), "range": _range(group)}


def _range(group: Group) -> str:
    return f"0 {round(group.points, 9)!r}"


def _with_leniency(draft: Draft, flags: str) -> str:
    """Adds the flag that keeps the other tests' points after a failure.

    It is left out if lower scores are better, where failing a test would improve the score.
    """
    return flags if draft.problem.scoring.lower_is_better else f"{flags} accept_if_any_accepted"
