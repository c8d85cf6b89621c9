"""Groups and their scores, as version 2025-09 has them; and those of a pass-fail problem."""

import os
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from judge.core.problem import Case, Grading, Group, Rubric, Scale, Scoring
from judge.formats.icpc.data import SCORE_KEYS, Folder
from judge.formats.icpc.metadata import flags
from judge.parsing import values
from judge.parsing.fields import Field

_AGGREGATIONS = {"pass-fail": Scoring.ALL, "sum": Scoring.SUM, "min": Scoring.MIN}


class Scheme(Struct, frozen=True):
    groups: tuple[Group, ...]
    max_score: float | None = None
    total: Scoring = Scoring.SUM
    grading: Grading | None = None


def with_scale(case: Case, scale: Scale, worth: float | None = None) -> Case:
    return replace(case, rubric=replace(case.rubric, scale=scale, worth=worth))


def read_groups(data: Folder, *, scored: bool) -> Scheme:
    sample = next((folder for folder in data.folders if folder.name == "sample"), None)
    secret = next((folder for folder in data.folders if folder.name == "secret"), None)
    groups = [replace(_unscored(sample), counts=False)] if sample else []
    if secret is None:
        return Scheme(_with_cases(groups))
    subgroups = [folder for folder in secret.folders if folder.config]
    has_subgroups = bool(subgroups) and len(subgroups) == len(secret.parts)
    if not scored:
        parts = subgroups if has_subgroups else [secret]
        return Scheme(_with_cases([*groups, *map(_unscored, parts), *_static_only(secret, parts)]))

    most = _setting(secret, "max_score", "score").read(_max_score, 100.0)
    total = _aggregation(secret, Scoring.SUM)
    inner = [folder for part in secret.folders for folder in part.walk() if folder is not part]
    for folder in inner + ([] if has_subgroups else subgroups):
        if any(folder.config[key] for key in SCORE_KEYS):
            folder.config.error("only secret/ and a full set of folders in it can be scored groups")
    known = ["sample", *(folder.name for folder in subgroups)]
    if not has_subgroups:
        groups.append(_scored(secret, most, total, _required(secret, known)))
        return Scheme(_with_cases(groups), None if most == inf else most)

    if secret.config["static_validation_score"]:
        secret.config["static_validation_score"].error("this is supported only in secret's groups")
    stated = {f.name: _setting(f, "max_score", "score").read(_max_score, None) for f in subgroups}
    unstated = list(stated.values()).count(None)
    left = most - sum(filter(None, stated.values())) if most < inf else inf
    for folder in subgroups:
        points = stated[folder.name]
        if points is None:  # drafts of the format share out what is left
            points = max(left, 0) / unstated if total is Scoring.SUM else most
        required = (*_required(secret, known), *_required(folder, known))
        groups.append(_scored(folder, points, _aggregation(folder, Scoring.ALL), required))
    return Scheme(_with_cases(groups), None if most == inf else most, total)


def _with_cases(groups: list[Group]) -> tuple[Group, ...]:
    return tuple(group for group in groups if group.cases)


def _unscored(folder: Folder) -> Group:
    cases = [*folder.cases(), *_static(folder)]
    return Group(folder.name, tuple(with_scale(case, Scale.IGNORED) for case in cases))


def _static_only(secret: Folder, parts: list[Folder]) -> list[Group]:
    return [] if parts == [secret] else [_unscored(replace(secret, parts=()))]


def _static(folder: Folder) -> list[Case]:
    if not folder.config["static_validation_score"]:
        return []
    rubric = Rubric(checker_args=flags(folder.config["static_validator_args"]), is_static=True)
    return [Case(f"{folder.name}/static_validation", os.devnull, os.devnull, rubric=rubric)]


def _scored(folder: Folder, points: float, scoring: Scoring, requires: tuple[str, ...]) -> Group:
    cases, static = list(folder.cases()), _static(folder)
    if not cases and not static:
        folder.config.error("the group has no tests")
    if scoring is Scoring.ALL:
        if points == inf:
            folder.config.error("a pass-fail group needs a most", "add `max_score`")
        marked = [with_scale(case, Scale.FORBIDDEN) for case in cases + static]
        return Group(folder.name, tuple(marked), points, scoring, requires)

    for_static = folder.config["static_validation_score"].read(values.number, 0.0)
    worth = points if scoring is Scoring.MIN else (points - for_static) / max(len(cases), 1)
    scale = Scale.UNBOUNDED if points == inf else Scale.POINTS
    marked = [with_scale(case, scale, worth) for case in cases]
    marked += [with_scale(case, Scale.POINTS, for_static) for case in static]
    return Group(folder.name, tuple(marked), points, scoring, requires)


def _setting(folder: Folder, key: str, draft_key: str) -> Field:
    return folder.config[key] or folder.config["scoring"][draft_key]


def _aggregation(folder: Folder, default: Scoring) -> Scoring:
    name = _setting(folder, "score_aggregation", "aggregation").choice(_AGGREGATIONS, None)
    return _AGGREGATIONS[name] if name else default


def _required(folder: Folder, known: list[str]) -> tuple[str, ...]:
    earlier = [name for name in known if name < folder.name]
    named = _setting(folder, "require_pass", "require-pass").items()
    return tuple(filter(None, (item.choice(earlier, None) for item in named)))


def _max_score(text: str) -> float:
    return inf if text == "unbounded" else values.number(text)
