"""A test's settings, from its own YAML file and those of the folders above it."""

from judge.core.programs import Comparison
from judge.core.testcases import Args, TestSettings
from judge.formats.icpc.metadata import flags
from judge.parsing import values
from judge.parsing.fields import Field

GRADER_KEYS = ("on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range")
SCORE_KEYS = ("max_score", "score_aggregation", "require_pass", "scoring")
CASE_KEYS = (
    *("args", "input_validator_args", "input_validator_flags", "output_validator_args"),
    *("output_validator_flags", "input_visualizer_args", "output_visualizer_args"),
    *("answer_validator_args", "full_feedback", "hint", "description"),
)
GROUP_KEYS = (
    *(*CASE_KEYS, *GRADER_KEYS, *SCORE_KEYS),
    *("static_validation_score", "static_validator_args", "static_validation"),
)

_TOLERANCES = {
    "float_tolerance": ("absolute_tolerance", "relative_tolerance"),
    "float_absolute_tolerance": ("absolute_tolerance",),
    "float_relative_tolerance": ("relative_tolerance",),
}


def nearest(configs: tuple[Field, ...], *keys: str) -> Field:
    """The value of any of the keys in the first of the configurations that has one."""
    return next((c[key] for c in configs for key in keys if c[key]), configs[0][keys[0]])


def settings_from(
    configs: tuple[Field, ...], validator_flags: Args, checkers: list[str]
) -> TestSettings:
    """The settings that the configurations give, the nearest first.

    `validator_flags` are those of problem.yaml, and `checkers` the output validators' names.
    """
    inputs = nearest(configs, "input_validator_args", "input_validator_flags")
    outputs = nearest(configs, "output_validator_args", "output_validator_flags")
    only: str | None = None
    if outputs.is_map:
        only, own = outputs["name"].choice(checkers, None), flags(outputs["flags"])
    elif len(own := flags(outputs)) == 1 and own[0] in checkers and not outputs.is_list:
        only, own = own[0], ()
    # DOMjudge and BAPCtools each read one of the two places, so packages repeat their flags.
    is_repeated = own == validator_flags and not checkers
    checker_args = own if is_repeated else (*validator_flags, *own)
    return TestSettings(
        args=flags(nearest(configs, "args")),
        checker_args=checker_args if checkers else (),
        only_checker=only,
        comparison=None if checkers else _default_validator(checker_args, outputs),
        validator_args=() if inputs.is_map else flags(inputs),
        named_validator_args=_by_validator(inputs) if inputs.is_map else (),
        visualizer_args=flags(nearest(configs, "output_visualizer_args")),
    )


def _by_validator(field: Field) -> tuple[tuple[str, Args], ...]:
    if set(field.entries()) == {"name", "flags"}:
        return ((field["name"].text(), flags(field["flags"])),)
    return tuple((name, flags(value)) for name, value in field.entries().items())


def _default_validator(args: Args, blamed: Field) -> Comparison:
    tolerances: dict[str, float] = {}
    words = iter(args)
    for word in words:
        if word in _TOLERANCES:
            tolerance = blamed.convert(next(words, ""), values.number, 0.0)
            if tolerances.keys() & _TOLERANCES[word]:
                blamed.error(f"`{word}` sets a tolerance that is set already", "give each once")
            tolerances |= dict.fromkeys(_TOLERANCES[word], tolerance)
        elif word not in ("case_sensitive", "space_change_sensitive"):
            blamed.error(f"the default output validator has no flag `{word}`")
    return Comparison(
        ignore_case="case_sensitive" not in args,
        exact_space="space_change_sensitive" in args,
        absolute_tolerance=tolerances.get("absolute_tolerance"),
        relative_tolerance=tolerances.get("relative_tolerance"),
    )
