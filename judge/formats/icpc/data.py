"""The tree of tests under data/, with the settings that each inherits."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.core.authoring import JuryTest
from judge.core.diagnostics import error, warning
from judge.core.programs import Comparison
from judge.core.testcases import Args, TestCase, TestSettings
from judge.formats.icpc.files import Package
from judge.formats.icpc.metadata import flags
from judge.parsing import values
from judge.parsing.fields import Field

GRADER_KEYS = ("on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range")
SCORE_KEYS = ("max_score", "score_aggregation", "require_pass", "scoring")

_CASE_KEYS = (
    *("args", "input_validator_args", "input_validator_flags", "output_validator_args"),
    *("output_validator_flags", "input_visualizer_args", "output_visualizer_args"),
    *("full_feedback", "hint", "description"),
)
_GROUP_KEYS = (
    *_CASE_KEYS,
    *GRADER_KEYS,
    *SCORE_KEYS,
    "static_validation_score",
    "static_validator_args",
)
_TOLERANCES = {
    "float_tolerance": ("absolute_tolerance", "relative_tolerance"),
    "float_absolute_tolerance": ("absolute_tolerance",),
    "float_relative_tolerance": ("relative_tolerance",),
}


class Folder(Struct, frozen=True):
    """A folder under data/, with its configuration, and its tests and subfolders in order."""

    name: str
    """The folder's path from data/."""
    config: Field
    ancestors: tuple[Field, ...]
    """The configuration of this folder and of those above it, the nearest first."""
    parts: "tuple[Folder | TestCase, ...]"

    def inherited(self, key: str) -> Field:
        """The key's value in the nearest configuration that has it, from this folder upwards."""
        return _nearest(self.ancestors, key)

    @property
    def folders(self) -> list["Folder"]:
        return [part for part in self.parts if isinstance(part, Folder)]

    def walk(self) -> Iterator["Folder"]:
        yield self
        for folder in self.folders:
            yield from folder.walk()

    def cases(self) -> Iterator[TestCase]:
        for part in self.parts:
            yield from part.cases() if isinstance(part, Folder) else [part]


class DataReader:
    """Reads a package's data/ folder. Call `tests`, and pass its result to `jury_tests`."""

    def __init__(self, package: Package, validator_flags: Args, checkers: list[str]) -> None:
        """Makes a reader. `checkers` has the names of the output validators, if there are any."""
        self._package = package
        self._data = package.folder / "data"
        self._validator_flags = validator_flags
        self._checkers = checkers
        self._top = self._config(self._data)

    def tests(self) -> Folder:
        """The tree of the tests in sample/ and secret/."""
        present = [name for name in ("sample", "secret") if (self._data / name).is_dir()]
        parts = tuple(self._folder(self._data / name, (self._top,)) for name in present)
        for path in self._package.listing(self._data):
            if path.suffix == ".in":
                cause = "this is not a test, because it is in neither sample/ nor secret/"
                self._package.diagnostics.append(warning(cause, file=path))
        return Folder("", self._top, (self._top,), parts)

    def jury_tests(self, tests: Folder, *, has_plain_output: bool) -> Iterator[JuryTest]:
        """The inputs and outputs that the package's validators must accept or reject."""
        for name in ("invalid_input", "invalid_inputs"):
            folder = self._folder(self._data / name, (self._top,), needs_answers=False)
            yield from (JuryTest(case, None, is_valid=False) for case in folder.cases())
        if not has_plain_output:
            return
        for name in ("invalid_output", "invalid_outputs", "valid_output"):
            for case in self._folder(self._data / name, (self._top,)).cases():
                if _output_of(case).is_file():
                    yield JuryTest(case, str(_output_of(case)), is_valid=name == "valid_output")
                else:
                    self._package.diagnostics.append(
                        error("this has no .out file", file=case.input_file)
                    )
        for case in tests.cases():
            if case.name.startswith("sample/") and _output_of(case).is_file():
                yield JuryTest(case, str(_output_of(case)), is_valid=True)

    def _config(self, folder: Path) -> Field:
        names = (folder / "test_group.yaml", folder / "testdata.yaml")
        config = self._package.yaml(*names, with_constants=True)
        config.allow((*_GROUP_KEYS, "static_validation"), leniently=True)
        if config["static_validation"]:
            config["static_validation"].error(
                "this draft form is not supported", "use static_validation_score"
            )
        return config

    def _folder(
        self, path: Path, above: tuple[Field, ...], *, needs_answers: bool = True
    ) -> Folder:
        config = self._config(path)
        ancestors = (config, *above)
        listing = self._package.listing(path)
        names = {entry.name for entry in listing}
        shared = self._settings(ancestors)
        parts: dict[str, Folder | TestCase] = {}
        for entry in listing:
            if entry.suffix == ".in" and not entry.is_dir():
                if needs_answers and f"{entry.stem}.ans" not in names:
                    fix = f"add {entry.stem}.ans"
                    self._package.diagnostics.append(error("this input has no answer", fix, entry))
                parts[entry.stem] = self._case(entry, names, ancestors, shared)
            elif entry.suffix != ".files" and entry.is_dir():
                parts[entry.name + "\0"] = self._folder(
                    entry, ancestors, needs_answers=needs_answers
                )
        ordered = tuple(parts[name] for name in sorted(parts))
        return Folder(str(path.relative_to(self._data)), config, ancestors, ordered)

    def _case(
        self, path: Path, names: set[str], ancestors: tuple[Field, ...], settings: TestSettings
    ) -> TestCase:
        stem = str(path)[:-3]
        if f"{path.stem}.yaml" in names and path.stem not in ("test_group", "testdata"):
            own = self._package.yaml(Path(f"{stem}.yaml"))
            own.allow(_CASE_KEYS, leniently=True)
            settings = self._settings((own, *ancestors))
        if f"{path.stem}.files" in names:
            self._check_links(Path(f"{stem}.files"))
            settings = replace(settings, files=f"{stem}.files")
        name = str(Path(stem).relative_to(self._data))
        return TestCase(
            name, str(path), f"{stem}.ans", settings=settings, is_sample=name.startswith("sample/")
        )

    def _check_links(self, folder: Path) -> None:
        for entry in self._package.listing(folder):
            self._check_links(entry)

    def _settings(self, ancestors: tuple[Field, ...]) -> TestSettings:
        inputs = _nearest(ancestors, "input_validator_args", "input_validator_flags")
        outputs = _nearest(ancestors, "output_validator_args", "output_validator_flags")
        only: str | None = None
        if outputs.is_map:
            only, own = outputs["name"].choice(self._checkers, None), flags(outputs["flags"])
        elif len(own := flags(outputs)) == 1 and own[0] in self._checkers and not outputs.is_list:
            only, own = own[0], ()
        checker_args = (*self._validator_flags, *own)
        return TestSettings(
            args=flags(_nearest(ancestors, "args")),
            checker_args=checker_args if self._checkers else (),
            only_checker=only,
            comparison=None if self._checkers else _default_validator(checker_args, outputs),
            validator_args=() if inputs.is_map else flags(inputs),
            named_validator_args=_by_validator(inputs) if inputs.is_map else (),
        )


def _output_of(case: TestCase) -> Path:
    return Path(os.fsdecode(case.input)).with_suffix(".out")


def _nearest(ancestors: tuple[Field, ...], *keys: str) -> Field:
    return next((c[key] for c in ancestors for key in keys if c[key]), ancestors[0][keys[0]])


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
