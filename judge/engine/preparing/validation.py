"""Checking inputs with the problem's validators, and the jury's programs with their own tests."""

import re
from itertools import takewhile

from msgspec.structs import replace

from judge.cache.blobs import Blob
from judge.cache.cache import fingerprint
from judge.checkers.misuse import mistyped_options
from judge.checkers.protocols import JuryExecutable
from judge.core.authoring import JuryTest
from judge.core.diagnostics import (
    Diagnostic,
    JudgeError,
    Status,
    error,
    refuse_if_any_error,
    warning,
)
from judge.core.problem import Problem
from judge.core.run import Output
from judge.core.testcases import Args, Content, TestCase, file_of
from judge.core.verdict import Verdict
from judge.engine.engine import Engine
from judge.engine.plan import PreparedTest, data_files_key
from judge.engine.preparing.programs import ProblemPrograms
from judge.engine.preparing.tests import Inputs, TestMaker
from judge.engine.running.checking import check_output
from judge.engine.running.folders import with_working_files
from judge.languages.language import MissingToolchain
from judge.sandbox.command import Command
from judge.sandbox.runner import Runner


class Validation:
    """A problem's input validators, built and ready to be asked.

    One whose toolchain is missing is left out, with a warning. An input that a validator has
    accepted before is not shown to it again.
    """

    def __init__(self, engine: Engine, problem: Problem, programs: ProblemPrograms) -> None:
        self._engine = engine
        self._problem = problem
        self._programs = programs
        self._typos: dict[Diagnostic, None] = {}
        self.validators: list[JuryExecutable] = []
        self._wants_test_number: set[str] = set()
        for validator in problem.authoring.validators:
            try:
                self.validators.append(programs.ready(validator))
                # A variable that differs for each test rules out warm starts, so most go without.
                sources = programs.jury_source(validator.program).files.files.values()
                if validator.protocol == "cms" and any(b"TM_TESTCASE" in text for text in sources):
                    self._wants_test_number.add(self.validators[-1].executable.key)
            except MissingToolchain as missing:
                (found,) = missing.diagnostics
                cause = f"this validator is not run: {found.message}"
                engine.emit(warning(cause, found.fix, validator.program.path))

    def check_inputs(self, inputs: Inputs) -> None:
        """Refuses, naming every input that is not valid."""
        if not self.validators:
            return
        own = {case.name: (case, given) for case, given in inputs if not case.settings.is_static}
        jobs = [(case, given, "") for case, given in own.values()]
        for group in self._problem.groups:
            for case, given in (own[name] for name in group.tests if name in own):
                if (settings := group.imposed_on(case.settings)) != case.settings:
                    jobs.append((replace(case, settings=settings), given, group.name))
        objections = self._engine.map("validating", jobs, lambda r, job: self.objection(r, *job))
        for typo in self._typos:
            self._engine.emit(typo)
        refuse_if_any_error(filter(None, objections))

    def run_jury_tests(self, maker: TestMaker) -> list[Diagnostic]:
        """An error for each of the problem's jury tests on which its programs go wrong."""
        authoring = self._problem.authoring
        has_all_validators = len(self.validators) == len(authoring.validators)
        declared = authoring.jury_tests if self._problem.is_whole else ()
        tests = [test for test in declared if test.output is not None or has_all_validators]
        if any(test.output is not None for test in tests):
            self._programs.built_jury()
        inputs = (given for _, given in maker.inputs_of([test.case for test in tests]))
        errors = self._engine.map(
            "testing the jury",
            list(zip(tests, inputs, strict=True)),
            lambda runner, job: self._run_jury_test(runner, *job),
        )
        return list(filter(None, errors))

    def objection(
        self,
        runner: Runner,
        case: TestCase,
        given: Blob,
        included_by: str = "",
        only: str | None = None,
    ) -> Diagnostic | None:
        """Why the input is not valid, or None if every validator accepts it.

        `included_by` names the group whose settings the case has been given, if not its own.
        `only` names the one validator to ask.
        """
        asked = [v for v in self.validators if only in (None, v.executable.name)]
        for validator, args in ((v, args) for v in asked for args in self.calls(v, case)):
            try:
                if reason := self._ask(runner, validator, case, args, given):
                    return _invalid(case, validator.executable.name, reason, included_by)
            except JudgeError as failure:
                raise JudgeError(f"on {case.name}, {failure}", file=case.input_file) from None
        return None

    def command(
        self, runner: Runner, validator: JuryExecutable, case: TestCase, args: Args
    ) -> Command:
        """The command with which the validator reads the test's input, from standard input."""
        program = validator.executable
        if validator.protocol == "cms":
            command = _cms_command(validator, args)
        else:
            command = program.command(validator.limits, args)
        if case.settings.files or program.has_data_files:
            sources = [program.folder, *filter(None, [case.settings.files])]
            return with_working_files(runner, command, sources, writable=False)
        return command

    def calls(self, validator: JuryExecutable, case: TestCase) -> list[Args]:
        """The arguments of each run of this validator that the test must pass."""
        settings, program = case.settings, validator.executable
        if settings.validator_calls is not None:
            return [args for name, args in settings.validator_calls if name == program.name]
        named = dict(settings.named_validator_args)
        own = named.get(program.name, named.get(program.name.rpartition(".")[0], ()))
        args = (*settings.validator_args, *own, *settings.args)
        if program.key in self._wants_test_number:
            args = (f"TM_TESTCASE={_test_number(case)}", *args)
        return [args if program.language.takes_args else ()]

    def _run_jury_test(self, runner: Runner, jury_test: JuryTest, given: Blob) -> Diagnostic | None:
        case = jury_test.case
        if jury_test.is_raw:  # then the input was not to be normalised like a test's
            given = self._file(jury_test, case.input)
        if jury_test.output is not None:
            return self._test_checker(runner, jury_test, given, jury_test.output)
        objection = self.objection(runner, case, given, only=jury_test.only_validator)
        if jury_test.is_valid:
            return objection
        cause = f"{case.name} should be rejected, but every validator accepts it"
        has_no_group = case.name.count("/") > 1 and not case.settings.validator_args
        fix = "if it needs a group's arguments, name its folder after that group" * has_no_group
        return None if objection else error(cause, fix, case.input_file, status=Status.FAILED)

    def _test_checker(
        self, runner: Runner, jury_test: JuryTest, given: Blob, content: Content
    ) -> Diagnostic | None:
        case = jury_test.case
        if jury_test.validates_input and (objection := self.objection(runner, case, given)):
            return objection
        test = PreparedTest.of(case, given, self._file(jury_test, case.answer))
        output = Output.of_file(self._file(jury_test, content).path)
        outcome = check_output(runner, self._programs.built_jury(), test, output)
        wanted = "accepted" if jury_test.is_valid else "rejected"
        wanted = "a judge error" if jury_test.is_jurys_fault else wanted
        failures = {Verdict.JE: "a judge error", Verdict.WA: "rejected"}
        if failures.get(outcome.verdict, "accepted") == wanted:
            return None
        cause = f"{case.name} should be {wanted}, but is {outcome.verdict}: {outcome.message}"
        status = Status.JUDGE_ERROR if outcome.verdict is Verdict.JE else Status.FAILED
        return error(cause.removesuffix(": "), file=file_of(content), status=status)

    def _file(self, jury_test: JuryTest, content: Content) -> Blob:
        policy, blobs = self._problem.policy, self._engine.blobs
        blob = blobs.adopt(content, raw=policy.raw_tests or jury_test.is_raw)
        return blobs.without_crlf(blob) if policy.converts_crlf else blob

    def _ask(
        self, runner: Runner, validator: JuryExecutable, case: TestCase, args: Args, given: Blob
    ) -> str | None:
        known_valid = self._engine.remembered(fingerprint("valid", validator.key), bool)
        key = fingerprint(given.digest, args, data_files_key(case))
        if key in known_valid:
            return None
        run = runner.run(self.command(runner, validator, case, args), given.path)
        reason = validator.objection(run)
        typos = mistyped_options(run.stderr)
        for typo in typos:
            cause = f"in {validator.executable.name}, {typo}"
            self._typos[warning(cause, file=self._problem.files.spec)] = None
        if reason is None and given.is_intact() and not typos:
            known_valid[key] = True
        return reason


def _invalid(case: TestCase, validator: str, reason: str, included_by: str) -> Diagnostic:
    name = (
        f"{case.name} as a test of {included_by}, which includes it" if included_by else case.name
    )
    source = f"`{case.generation.command}`" if case.generation else "the test"
    line = re.search(r"\bline ([0-9]{1,9})\b", reason) if "\n" not in reason else None
    return error(
        f"{validator} rejects {name}: {reason}",
        f"correct {source}, or else the validator",
        case.input_file,
        int(line[1]) if line else None,
    )


def _test_number(case: TestCase) -> str:
    """The number that ends the test's name, such as 7 for `small/007`, or else 0."""
    return case.name[len(case.name.rstrip("0123456789")) :].lstrip("0") or "0"


def _cms_command(validator: JuryExecutable, args: tuple[str, ...]) -> Command:
    """The input's path comes first, and leading `NAME=value` words go into the environment."""
    variables = tuple(takewhile(re.compile(r"[A-Z_]+=").match, args))
    command = validator.executable.command(
        validator.limits, ["/dev/stdin", *args[len(variables) :]]
    )
    return replace(command, env=(*command.env, *variables))
