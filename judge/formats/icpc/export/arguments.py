"""The arguments of an exported package's output validator."""

from judge.core.programs import Comparison
from judge.core.testcases import Aggregation, Group, ScoreScale, TestSettings
from judge.formats.icpc.export.draft import Draft

_ADAPTERS_OWN = ("score=", "full_score=", "out_of=")
"""How the arguments begin that templates/adapter.py takes for itself. It describes them."""


def default_flags(comparison: Comparison) -> list[str]:
    """The flags with which the format's default output validator makes this comparison."""
    flags = [] if comparison.ignore_case else ["case_sensitive"]
    flags += ["space_change_sensitive"] if comparison.exact_space else []
    tolerances = {
        "absolute": comparison.absolute_tolerance,
        "relative": comparison.relative_tolerance,
    }
    for kind, tolerance in tolerances.items():
        flags += [] if tolerance is None else [f"float_{kind}_tolerance", repr(tolerance)]
    return flags


def output_arguments(draft: Draft, settings: TestSettings, scored: Group | None) -> list[str]:
    """The arguments for tests with these settings, which earn points if they are in `scored`."""
    if draft.default_comparison:  # a legacy package has these flags in problem.yaml
        return [] if draft.has_legacy_layout else default_flags(draft.default_comparison)
    own = _score_arguments(draft, scored)
    if settings.scale is ScoreScale.IGNORED:
        own.append("out_of=ignored")
    elif settings.out_of:
        own.append(f"out_of={settings.out_of!r}")
    first = "".join(settings.checker_args[:1])
    is_ambiguous = first == "--" or first.startswith(_ADAPTERS_OWN)
    return [*own, *["--"] * is_ambiguous, *settings.checker_args]


def share_of(group: Group) -> float:
    """The points that one test of the group can earn."""
    return group.points / len(group.tests) if group.aggregation is Aggregation.SUM else group.points


def _score_arguments(draft: Draft, scored: Group | None) -> list[str]:
    if draft.problem.objective:
        return ["score=raw"]
    if not draft.validator_scores:
        return []
    if scored and scored.aggregation is Aggregation.ALL:
        draft.tree.lose(f"PARTIAL in {scored.name}, which is all or nothing: it becomes WA")
        return [f"full_score={scored.points!r}"] if draft.is_legacy else []
    if not draft.is_legacy:
        return ["score=fraction"]
    return [f"score={share_of(scored) if scored else 0.0!r}"]
