"""Holding every input against the problem's validators."""

import re

from judge.checkers.protocols import Helper, validate
from judge.core.diagnostics import Diagnostic, JudgeError, error, refuse_if_any_error
from judge.core.problem import Case
from judge.engine.builds import Builds
from judge.engine.testset import Inputs
from judge.sandbox.runner import Runner
from judge.store.blobs import Blob
from judge.store.cache import fingerprint


def validate_inputs(builds: Builds, inputs: Inputs) -> None:
    """Refuses with every input that is not valid."""
    engine = builds.engine

    def check(runner: Runner, job: tuple[Helper, Case, Blob]) -> Diagnostic | None:
        validator, case, blob = job
        table = fingerprint("valid", validator.executable.key, validator.protocol, validator.limits)
        known_valid = engine.remembered(table, bool)
        key = fingerprint(blob.digest, case.validator_args)
        if key in known_valid:
            return None
        try:
            reason = validate(runner, validator, blob, case.validator_args)
        except JudgeError as failure:
            raise JudgeError(f"on {case.name}, {failure}", file=case.input) from None
        if reason is not None:
            return _invalid(case, validator.executable.name, reason)
        if blob.is_intact():
            known_valid[key] = True
        return None

    validators = [builds.helper(validator) for validator in builds.problem.validators]
    jobs = [(validator, case, blob) for case, blob in inputs for validator in validators]
    refuse_if_any_error(filter(None, engine.stage("validating", jobs, check)))


def _invalid(case: Case, validator: str, reason: str) -> Diagnostic:
    source = f"`{case.generation.command}`" if case.generation else "the test"
    line = re.search(r"\bline ([0-9]{1,9})\b", reason) if "\n" not in reason else None
    return error(
        f"{validator} rejects {case.name}: {reason}",
        f"correct {source}, or else the validator",
        case.input,
        int(line[1]) if line else None,
    )
