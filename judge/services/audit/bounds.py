"""Bounds that a validator declares, but that no test reaches."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from judge.checkers.protocols import JuryExecutable
from judge.core.diagnostics import Diagnostic, note
from judge.core.testcases import Group
from judge.core.wording import counted, listed
from judge.engine.plan import PreparedTest
from judge.engine.preparing.keys import own_code
from judge.engine.running.validating import validator_args
from judge.sandbox.runner import Runner
from judge.services.audit.context import AuditContext, finding
from judge.services.audit.readings import Reading, take_readings
from judge.store.cache import fingerprint


class _Seen(Struct, frozen=True):
    """A reading, with the group and the validator's arguments that it was taken for."""

    reading: Reading
    group: str
    args: tuple[str, ...]


def check(context: AuditContext) -> Iterator[Diagnostic]:
    """Reports each bound of a kit or testlib validator that no test reaches."""
    paths = {v.program.path.name: v.program.path for v in context.problem.authoring.validators}
    closest = [
        (paths[validator.executable.name], *found)
        for validator in context.prepared.validation.validators
        for found in _closest(context, validator)
    ]
    for path, reading, shortfall in closest:
        if not reading.is_reached:
            fix = "add a test at the bound, or tighten the bound here and in the statement"
            yield finding(shortfall, fix, path, int(reading.line or 0) or None)
    if closest:
        reached = sum(reading.is_reached for _, reading, _ in closest)
        yield note(f"{reached:,} of {counted(len(closest), 'bound')} reached")
    else:
        yield note("none are known, since no validator declares any with judge.kit or testlib")


def _closest(context: AuditContext, validator: JuryExecutable) -> Iterator[tuple[Reading, str]]:
    """For each of the validator's bounds, the reading that comes closest, and its shortfall.

    A bound that differs only between groups counts once for each value. One that depends on the
    input, like the n in 1 <= k <= n, need only be reached once.
    """
    sites: dict[tuple[str, str, str], list[_Seen]] = {}
    for seen in _read_all(context, validator):
        reading = seen.reading
        sites.setdefault((reading.line, reading.instruction, reading.side), []).append(seen)
    for site in sites.values():
        varies = len({(s.args, s.reading.bound) for s in site}) > len({s.args for s in site})
        by_bound: dict[str, list[_Seen]] = {}
        for seen in site:
            by_bound.setdefault("" if varies else seen.reading.bound, []).append(seen)
        for alike in by_bound.values():
            reading = min((seen.reading for seen in alike), key=lambda reading: reading.gap)
            groups = dict.fromkeys(seen.group for seen in alike)
            scope = listed(groups) if len(groups) < len(context.problem.groups) else ""
            yield reading, reading.shortfall(scope, varies=varies)


def _read_all(context: AuditContext, validator: JuryExecutable) -> Iterator[_Seen]:
    """The readings of every test, once for each group that has it."""
    engine, by_name = context.engine, {test.name: test for test in context.tests}
    known = engine.remembered(fingerprint("bounds", own_code(), validator.key), list[Reading])
    jobs = [
        (group.name, _as_test_of(group, by_name[name]))
        for group in context.problem.groups
        for name in group.tests
        if not by_name[name].settings.is_static
    ]

    def read(runner: Runner, job: tuple[str, PreparedTest]) -> list[_Seen]:
        group, test = job
        args = validator_args(validator, test.case)
        key = fingerprint(test.input.digest, args, test.files_key)
        if not known.get(key):
            known[key] = take_readings(runner, validator, test)
        return [_Seen(reading, group, args) for reading in known[key]]

    return (seen for found in engine.map("reading bounds", jobs, read) for seen in found)


def _as_test_of(group: Group, test: PreparedTest) -> PreparedTest:
    if group.validator_args is None:
        return test
    settings = replace(test.settings, validator_args=group.validator_args)
    return replace(test, case=replace(test.case, settings=settings))
