"""How close one test comes to each bound that a kit or testlib validator declares."""

import re
from decimal import Decimal
from pathlib import Path

from msgspec import Struct, convert
from msgspec.structs import replace

from judge.checkers.protocols import JuryExecutable
from judge.engine.plan import PreparedTest
from judge.engine.running.validating import validator_command
from judge.sandbox.runner import Runner
from judge.services.inputs.tapping import tapped, with_tap

REAL_TOLERANCE = Decimal("0.01")
"""A real number reaches a bound if it is within this fraction of its range.

The bound may be open, and so impossible to reach exactly.
"""


class Reading(Struct, frozen=True, array_like=True):
    """How close one test comes to one bound of one read. What testlib does not tell is empty."""

    line: str
    instruction: str
    name: str
    side: str
    bound: str
    closest: str = ""
    span: str = ""
    is_hit: bool = False
    """Whether testlib says that the bound was reached."""

    @property
    def gap(self) -> Decimal:
        if not self.closest:
            return Decimal(not self.is_hit)
        return abs(Decimal(self.bound) - Decimal(self.closest))

    @property
    def is_reached(self) -> bool:
        is_real = self.closest and not self.closest.lstrip("-").isdigit()
        return self.gap <= (REAL_TOLERANCE * Decimal(self.span) if is_real else 0)

    def shortfall(self, scope: str, *, varies: bool) -> str:
        """The message that says how far the tests, of this scope if any, are from the bound."""
        side, extreme = ("lower", "minimum") if self.side == "low" else ("upper", "maximum")
        cause = f"no test{f' in {scope}' * bool(scope)} has {self.name} at its {side} bound"
        if not self.closest:
            return cause if varies or not self.bound else f"{cause}, {self.bound}"
        if varies:
            return f"{cause}, which varies; the closest is {self.closest}, against {self.bound}"
        return f"{cause}, {self.bound}; the {extreme} is {self.closest}"


def uses_testlib(validator: JuryExecutable) -> bool:
    return any(Path(validator.executable.folder).rglob("testlib.h"))


def take_readings(runner: Runner, validator: JuryExecutable, test: PreparedTest) -> list[Reading]:
    """Runs the validator on the test. There are no readings if it rejects it, or cannot tell."""
    command = validator_command(runner, validator, test.case)
    if with_kit := with_tap(command, "bounds"):
        is_valid = runner.run(with_kit, test.input.path).exit_code == 0
        return convert(tapped(runner), list[Reading]) if is_valid else []
    if not uses_testlib(validator):
        return []
    log = runner.scratch / "overview"
    argv = (*command.argv, "--testOverviewLogFileName", str(log))
    is_valid = validator.objection(runner.run(replace(command, argv=argv), test.input.path)) is None
    return _from_overview(log.read_text("utf-8", "replace")) if is_valid and log.exists() else []


def _from_overview(log: str) -> list[Reading]:
    """testlib's log has `"n": min-value-hit`, and newer ones also `constant-bounds "n": 1 9`."""
    constant = re.findall(r'(?m)^constant-bounds "(.*)": (\S+) (\S+)$', log)
    bounds = {name: (low.strip("?"), high.strip("?")) for name, low, high in constant}
    return [
        Reading("", name, name, side, bound, is_hit=mark in hits)
        for name, hits in re.findall(r'(?m)^"(.*)":((?: m\w\w-value-hit)*)$', log)
        for side, mark, bound in zip(
            ("low", "high"), ("min", "max"), bounds.get(name, ("", "")), strict=True
        )
    ]
