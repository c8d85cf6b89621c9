"""Reading problem.yaml."""

from collections.abc import Collection
from pathlib import Path

from judge.core.diagnostics import Diagnostic
from judge.core.limits import JURY_LIMITS, Limits
from judge.core.problem import Problem
from judge.formats.native.groups import read_generation, read_groups
from judge.formats.native.programs import Programs, read_checker
from judge.formats.native.solutions import read_solutions
from judge.formats.workspace import Workspace
from judge.languages.catalog import Catalog
from judge.parsing import values
from judge.parsing.fields import Field

VERSION = "1"
KEYS = (
    *("judge", "name", "source", "time_limit", "memory_limit", "output_limit", "time_multipliers"),
    *("jury_time_limit", "jury_memory_limit", "checker", "validator", "reference", "raw_tests"),
    *("groups", "stress", "solutions"),
)


def read_problem(
    spec: Field, workspace: Workspace, catalog: Catalog, found: list[Diagnostic]
) -> Problem:
    """The result is only sound if no error was added to `found`."""
    folder = spec.file.parent
    spec.allow(KEYS)
    _check_version(spec)
    programs = Programs(folder, catalog)
    testdata = testdata_of(folder, workspace)
    # Asking whether it is named, not whether it exists, spares follow-on errors for a typo.
    groups = read_groups(spec, testdata, programs, bool(spec["reference"]), found)
    scored = any(group["points"] for group in spec["groups"].entries().values())
    return Problem(
        id=folder.name,
        name=spec["name"].text(folder.name),
        source=spec["source"].text(),
        folder=folder,
        testdata=testdata,
        lock=testdata / "lock.json",
        groups=groups,
        scored=scored,
        limits=Limits(
            spec["time_limit"].read(values.seconds, Limits().time),
            spec["memory_limit"].read(values.byte_count, Limits().memory),
            spec["output_limit"].read(values.byte_count, Limits().output),
        ),
        jury_limits=Limits(
            spec["jury_time_limit"].read(values.seconds, JURY_LIMITS.time),
            spec["jury_memory_limit"].read(values.byte_count, JURY_LIMITS.memory),
            JURY_LIMITS.output,
        ),
        time_multipliers=_multipliers(spec["time_multipliers"], catalog.languages),
        checker=read_checker(spec["checker"], programs),
        validators=tuple(filter(None, map(programs.jury, spec["validator"].items()))),
        reference=programs.named(spec["reference"], "solutions"),
        solutions=read_solutions(spec["solutions"], programs, groups, scored, found),
        stress=tuple(
            generation
            for field in spec["stress"].items()
            for generation in read_generation(field, programs)
        ),
        raw_tests=spec["raw_tests"].read(values.boolean, False),
    )


def testdata_of(folder: Path, workspace: Workspace) -> Path:
    own = folder / "testdata"
    return own if own.is_dir() or not workspace.root else workspace.root / "testdata" / folder.name


def _check_version(spec: Field) -> None:
    if not spec["judge"]:
        spec.error("the format's version is missing", f"add the line `judge: {VERSION}`")
    elif (version := spec["judge"].text(VERSION)) != VERSION:
        fix = f"write `judge: {VERSION}`, or upgrade the judge if the problem is newer"
        spec["judge"].error(f"version {version} of the format is not known", fix)


def _multipliers(field: Field, languages: Collection[str]) -> dict[str, float]:
    field.allow(languages)
    return {name: value.read(values.factor, 1.0) for name, value in field.entries().items()}
