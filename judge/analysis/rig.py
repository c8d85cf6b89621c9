"""Judging inputs that are not tests: validating them, answering them, and trying a solution."""

import os
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import BadInput, JudgeError, Status
from judge.core.limits import MIB
from judge.core.problem import PLAIN, Case, Problem, Rubric
from judge.core.programs import Program
from judge.core.results import CaseResult
from judge.core.run import Output
from judge.core.verdict import Verdict
from judge.engine.builds import Builds
from judge.engine.case import judge_case
from judge.engine.testset import answering_trial, talk_for_answer
from judge.engine.trial import Test, Trial
from judge.engine.validation import Validation
from judge.parsing.text import normalised
from judge.sandbox.runner import Runner
from judge.store.blobs import Blob

LARGEST_INPUT = 64 * MIB
NAME = "input"


class Attempt(Struct, frozen=True):
    input: bytes
    answer: bytes | None
    """None where the problem needs no answers."""
    result: CaseResult


class NoAnswer(Exception):
    """The reference failed. The text says how."""


class Rig:
    def __init__(self, builds: Builds) -> None:
        problem = builds.problem
        if problem.output_only:
            raise BadInput(f"{problem.id} is output-only, so there is no other input to try")
        self.builds = builds
        self._validation = Validation(builds)
        self.has_validator = bool(self._validation.validators)
        self._inputs: dict[Runner, tuple[bytes, Blob]] = {}
        self._rubrics = _rubrics(problem)
        checks = {(r.args, r.checker_args, r.only_checker, r.comparison) for r in self._rubrics}
        self._checks_differ = len(checks) > 1
        self._reference = (
            answering_trial(builds, "each input", Status.BAD_INPUT)
            if problem.needs_answers and problem.reference
            else None
        )

    def objection(self, runner: Runner, data: bytes) -> str | None:
        """Why no group would take the input. A validator that crashes has not accepted it."""
        reason = None
        for rubric in self._rubrics:
            if (reason := self._objection(runner, data, rubric)) is None:
                break
        return reason

    def group_for(self, runner: Runner, data: bytes) -> str:
        """The first group that would take the input, but the samples only if there is no other."""
        problem = self.builds.problem.origin or self.builds.problem
        groups = sorted(problem.groups, key=lambda group: group.name == "sample")
        fitting = (g for g in groups if not self._objection(runner, data, g.cases[-1].rubric))
        return next((group.name for group in fitting), "secret")

    def answer(self, runner: Runner, data: bytes, seconds: float | None = None) -> bytes | None:
        """Raises NoAnswer. `seconds` shortens the time that the reference may take."""
        if not self.builds.problem.needs_answers:
            return None
        if (trial := self._reference) is None:
            raise NoAnswer("is not named in the spec")
        if seconds:
            trial = trial.within(replace(trial.limits, time=seconds))
        test = self.test(runner, data, None)
        if trial.jury.interactor:
            output = talk_for_answer(runner, trial, test)
            if isinstance(output, str):
                raise NoAnswer(output)
        else:
            run = runner.run(trial.command, test.input.path)
            if complaint := trial.solution.complaint(run, trial.limits):
                raise NoAnswer(complaint)
            output = run.stdout
        return content_of(output, self.builds.problem.raw_tests)

    def attempt(self, runner: Runner, trial: Trial, data: bytes, answer: bytes | None) -> Attempt:
        return Attempt(data, answer, judge_case(runner, trial, self.test(runner, data, answer)))

    def _objection(self, runner: Runner, data: bytes, rubric: Rubric) -> str | None:
        if not self.has_validator:
            return None
        given = self._input(runner, data)
        try:
            found = self._validation.objection(
                runner, Case(NAME, given.path, "", rubric=rubric), given
            )
        except JudgeError as failure:
            return str(failure)
        return found.message if found else None

    def test(self, runner: Runner, data: bytes, answer: bytes | None) -> Test:
        """It is checked as it would be in the last group that would take it."""
        rubrics = self._rubrics if self._checks_differ else []
        fitting = (rubric for rubric in rubrics if not self._objection(runner, data, rubric))
        rubric = next(fitting, self._rubrics[0])
        given, expected = self._input(runner, data), as_blob(runner, "rig.ans", answer)
        return Test(Case(NAME, given.path, expected.path, rubric=rubric), given, expected)

    def _input(self, runner: Runner, data: bytes) -> Blob:
        if runner not in self._inputs or self._inputs[runner][0] is not data:
            self._inputs[runner] = data, as_blob(runner, "rig.in", data)
        return self._inputs[runner][1]


def is_failure(result: CaseResult) -> bool:
    """A time near the limit would not be the same the next time."""
    return result.verdict.failed and not (result.verdict is Verdict.TLE and result.borderline)


def with_reference(problem: Problem, chosen: Program | None = None) -> Problem:
    """A package names no reference, so its first accepted solution stands in."""
    accepted = (solution.program for solution in problem.solutions if solution.is_accepted)
    usual = problem.reference or (next(accepted, None) if problem.format != "native" else None)
    return replace(problem, reference=chosen or usual)


def as_blob(runner: Runner, name: str, data: bytes | None) -> Blob:
    """It lasts until the runner is given another of that name."""
    path = os.devnull if data is None else f"{runner.folder}/{name}"
    if data is not None:
        # Not emptied first: some file systems flush a file that is emptied and written again.
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(data)
            file.truncate()
    return Blob(sha256(data or b"").hexdigest(), len(data or b""), path)


def content_of(output: Output, raw: bool) -> bytes:
    with output.open() as stream:
        data = stream.read()
    try:
        return data if raw else normalised(data)
    except UnicodeError:
        return data


def _rubrics(problem: Problem) -> list[Rubric]:
    """One for each group, from the last, which usually has the widest bounds."""
    groups = reversed((problem.origin or problem).groups)
    rubrics = (group.cases[-1].rubric for group in groups)
    return list(dict.fromkeys(r for r in rubrics if not (r.is_static or r.files))) or [PLAIN]
