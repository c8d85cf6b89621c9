"""Bounds that a kit validator declares, but that no test reaches."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct, convert
from msgspec.structs import replace

from judge.checkers.protocols import JuryExecutable
from judge.core.diagnostics import Diagnostic, note
from judge.core.wording import counted
from judge.engine.plan import PreparedTest
from judge.engine.preparing.keys import own_code
from judge.engine.running.validating import validator_args, validator_command
from judge.sandbox.runner import Runner
from judge.services.audit.context import AuditContext, finding
from judge.services.inputs.tapping import tapped, with_tap
from judge.store.cache import fingerprint

REAL_TOLERANCE = Decimal("0.01")
"""A real number reaches a bound if it is within this fraction of its range.

The bound may be open, and so impossible to reach exactly.
"""


class _Reading(Struct, frozen=True, array_like=True):
    """How close one test comes to one bound of one read."""

    line: str
    instruction: str
    name: str
    side: str
    bound: str
    closest: str
    span: str
    varies: bool = False

    @property
    def gap(self) -> Decimal:
        return abs(Decimal(self.bound) - Decimal(self.closest))

    @property
    def is_reached(self) -> bool:
        is_real = not self.closest.lstrip("-").isdigit()
        return self.gap <= (REAL_TOLERANCE * Decimal(self.span) if is_real else 0)

    @property
    def shortfall(self) -> str:
        """The message that says how far the tests are from the bound."""
        side, extreme = ("lower", "minimum") if self.side == "low" else ("upper", "maximum")
        cause = f"no test has {self.name} at its {side} bound"
        if self.varies:
            return f"{cause}, which varies; the closest is {self.closest}, against {self.bound}"
        return f"{cause}, {self.bound}; the {extreme} is {self.closest}"


def check(context: AuditContext) -> Iterator[Diagnostic]:
    """Reports each bound of a kit validator that no test reaches."""
    paths = {v.program.path.name: v.program.path for v in context.problem.authoring.validators}
    closest = [
        (paths[validator.executable.name], reading)
        for validator in context.prepared.validation.validators
        for reading in _closest(context, validator)
    ]
    for path, reading in closest:
        if not reading.is_reached:
            yield finding(
                reading.shortfall,
                "add a test at the bound, or tighten the bound here and in the statement",
                path,
                int(reading.line),
            )
    if closest:
        reached = sum(reading.is_reached for _, reading in closest)
        yield note(f"{reached:,} of {counted(len(closest), 'bound')} reached")
    else:
        yield note("none are known, since no validator declares any with judge.kit")


def _closest(context: AuditContext, validator: JuryExecutable) -> Iterator[_Reading]:
    """For each of the validator's bounds, the reading that comes closest to it.

    A bound that differs only between groups counts once for each value. One that depends on the
    input, like the n in 1 <= k <= n, need only be reached once.
    """
    tests = [test for test in context.tests if not test.settings.is_static]
    engine = context.engine
    known = engine.remembered(fingerprint("bounds", own_code(), validator.key), list[_Reading])

    def read(runner: Runner, test: PreparedTest) -> list[_Reading]:
        key = fingerprint(test.input.digest, validator_args(validator, test.case), test.files_key)
        command = with_tap(validator_command(runner, validator, test.case), "bounds")
        if command and key not in known and runner.run(command, test.input.path).exit_code == 0:
            known[key] = convert(tapped(runner), list[_Reading])
        return known.get(key, [])

    sites: dict[tuple[str, str, str], dict[tuple[str, ...], list[_Reading]]] = {}
    for test, readings in zip(tests, engine.map("reading bounds", tests, read), strict=True):
        for reading in readings:
            by_args = sites.setdefault((reading.line, reading.instruction, reading.side), {})
            by_args.setdefault(validator_args(validator, test.case), []).append(reading)
    for by_args in sites.values():
        varies = any(len({reading.bound for reading in alike}) > 1 for alike in by_args.values())
        by_bound: dict[str, list[_Reading]] = {}
        for reading in (reading for alike in by_args.values() for reading in alike):
            by_bound.setdefault("" if varies else reading.bound, []).append(reading)
        for alike in by_bound.values():
            yield replace(min(alike, key=lambda reading: reading.gap), varies=varies)
