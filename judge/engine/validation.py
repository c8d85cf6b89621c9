"""Holding every input against the problem's validators, and the jury against its own tests."""

import re

from judge.checkers.protocols import Helper
from judge.core.diagnostics import (
    Diagnostic,
    JudgeError,
    Status,
    error,
    refuse_if_any_error,
    warning,
)
from judge.core.problem import Case, Probe
from judge.core.run import Output
from judge.core.verdict import Verdict
from judge.engine.builds import Builds
from judge.engine.checking import check_output
from judge.engine.folders import among_files
from judge.engine.testset import Inputs, files_fingerprint
from judge.engine.trial import Test
from judge.languages.language import MissingToolchain
from judge.sandbox.command import Command
from judge.sandbox.runner import Runner
from judge.store.blobs import Blob
from judge.store.cache import fingerprint


class Validation:
    def __init__(self, builds: Builds) -> None:
        self._builds = builds
        self._engine = builds.engine
        self.validators: list[Helper] = []
        for validator in builds.problem.validators:
            try:
                self.validators.append(builds.helper(validator))
            except MissingToolchain as missing:
                (found,) = missing.diagnostics
                cause = f"this validator is not run: {found.message}"
                self._engine.emit(warning(cause, found.fix, validator.program.path))

    def check_inputs(self, inputs: Inputs) -> None:
        """Refuses with every input that is not valid."""
        jobs = [pair for pair in inputs if self.validators and not pair[0].rubric.is_static]
        found = self._engine.stage("validating", jobs, lambda r, job: self.objection(r, *job))
        refuse_if_any_error(filter(None, found))

    def check_probes(self) -> list[Diagnostic]:
        problem = self._builds.problem
        has_all_validators = len(self.validators) == len(problem.validators)
        probes = [
            p for p in problem.probes if problem.complete and (p.output or has_all_validators)
        ]
        if any(probe.output for probe in probes):
            self._builds.panel()
        return list(filter(None, self._engine.stage("testing the jury", probes, self._try_probe)))

    def _try_probe(self, runner: Runner, probe: Probe) -> Diagnostic | None:
        case, adopt = probe.case, self._engine.blobs.adopt
        given = adopt(case.input, raw=True)
        objection = self.objection(runner, case, given)
        if probe.output is None:
            cause = f"{case.name} should be rejected, but every validator accepts it"
            return None if objection else error(cause, file=case.input, status=Status.FAILED)
        if objection:
            return objection
        test = Test(case, given, adopt(case.answer, raw=True))
        outcome = check_output(runner, self._builds.panel(), test, Output.of_file(probe.output))
        if (
            outcome.verdict is not Verdict.JE
            and (outcome.verdict is not Verdict.WA) == probe.is_valid
        ):
            return None
        wanted = "accepted" if probe.is_valid else "rejected"
        cause = f"{case.name} should be {wanted}, but is {outcome.verdict}: {outcome.message}"
        status = Status.JUDGE_ERROR if outcome.verdict is Verdict.JE else Status.FAILED
        return error(cause.removesuffix(": "), file=probe.output, status=status)

    def objection(self, runner: Runner, case: Case, blob: Blob) -> Diagnostic | None:
        if self._builds.problem.format == "polygon":  # its tests have CRLF, which testlib refuses
            blob = self._engine.blobs.adopt(blob.path, raw=False)
        for validator in self.validators:
            try:
                if reason := self._ask(runner, validator, case, blob):
                    return _invalid(case, validator.executable.name, reason)
            except JudgeError as failure:
                raise JudgeError(f"on {case.name}, {failure}", file=case.input) from None
        return None

    def _ask(self, runner: Runner, validator: Helper, case: Case, blob: Blob) -> str | None:
        args = validator_args(validator, case)
        known_valid = self._engine.remembered(fingerprint("valid", validator.key), bool)
        key = fingerprint(blob.digest, args, files_fingerprint(case))
        if key in known_valid:
            return None
        reason = validator.objection(runner.run(validation(runner, validator, case), blob.path))
        if reason is None and blob.is_intact():
            known_valid[key] = True
        return reason


def validator_args(validator: Helper, case: Case) -> tuple[str, ...]:
    rubric, program = case.rubric, validator.executable
    named = dict(rubric.named_validator_args)
    own = named.get(program.name, named.get(program.name.rpartition(".")[0], ()))
    return (*rubric.validator_args, *own, *rubric.args) if program.language.takes_args else ()


def validation(runner: Runner, validator: Helper, case: Case) -> Command:
    program = validator.executable
    command = program.command(validator.limits, validator_args(validator, case))
    if case.rubric.files or program.has_company:
        sources = [program.folder, *filter(None, [case.rubric.files])]
        return among_files(runner, command, sources, writable=False)
    return command


def _invalid(case: Case, validator: str, reason: str) -> Diagnostic:
    source = f"`{case.generation.command}`" if case.generation else "the test"
    line = re.search(r"\bline ([0-9]{1,9})\b", reason) if "\n" not in reason else None
    return error(
        f"{validator} rejects {case.name}: {reason}",
        f"correct {source}, or else the validator",
        case.input,
        int(line[1]) if line else None,
    )
