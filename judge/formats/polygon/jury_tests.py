"""The tests that a package has for its validators and its checker."""

import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from judge.core.authoring import JuryTest
from judge.core.testcases import ScoreScale, TestCase, TestSettings
from judge.formats.polygon.descriptor import Descriptor
from judge.formats.polygon.tests import testset_args

_VALIDATOR_VERDICTS = ("valid", "invalid")
_CHECKER_VERDICTS = ("ok", "wrong-answer", "presentation-error", "crashed")


def read_jury_tests(descriptor: Descriptor) -> Iterator[JuryTest]:
    for validator in descriptor.root.findall("assets/validators/validator"):
        if program := descriptor.program(validator):
            yield from _validator_tests(descriptor, validator, program.path.name)
    for checker in descriptor.root.findall("assets/checker"):
        yield from _checker_tests(descriptor, checker)


def _validator_tests(descriptor: Descriptor, validator: Element, name: str) -> Iterator[JuryTest]:
    for test, verdict, (given,) in _usable(descriptor, validator, _VALIDATOR_VERDICTS, ["input"]):
        settings = TestSettings(validator_args=testset_args(test.get("testset"), test.get("group")))
        case = TestCase(f"validator-tests/{given.name}", str(given), os.devnull, settings=settings)
        yield JuryTest(case, None, verdict == "valid", is_raw=True, only_validator=name)


def _checker_tests(descriptor: Descriptor, checker: Element) -> Iterator[JuryTest]:
    kinds, settings = ["input", "output", "answer"], TestSettings(scale=ScoreScale.IGNORED)
    for _, verdict, (given, output, answer) in _usable(
        descriptor, checker, _CHECKER_VERDICTS, kinds
    ):
        yield JuryTest(
            TestCase(f"checker-tests/{given.name}", str(given), str(answer), settings=settings),
            str(output),
            is_valid=verdict == "ok",
            is_raw=True,
            validates_input=False,
            is_jurys_fault=verdict == "crashed",
        )


def _usable(
    descriptor: Descriptor, program: Element, verdicts: tuple[str, ...], kinds: list[str]
) -> Iterator[tuple[Element, str, list[Path]]]:
    """Each of the program's tests that can be run, with its verdict and its file of each kind.

    Published archives often leave these files out, so a missing one is only a warning.
    """
    patterns = [program.findtext(f"testset/{kind}-path-pattern", "") for kind in kinds]
    for number, test in enumerate(program.findall("testset/tests/test"), 1):
        verdict = test.get("verdict", "").lower().replace("_", "-")
        paths = [descriptor.numbered(pattern, number) for pattern in patterns]
        if verdict not in verdicts:
            descriptor.warn(f"{program.tag} test {number} is not run: `{verdict}` is not known")
        elif not all(path.is_file() for path in paths):
            descriptor.warn(f"the {program.tag}'s tests whose files are missing are not run")
        else:
            yield test, verdict, paths
