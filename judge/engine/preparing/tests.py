"""Making a problem's tests: reading the stored ones, and generating and answering the others."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import Diagnostic, Refusal, Status, error, refuse_if_any_error, warning
from judge.core.problem import Problem
from judge.core.programs import Generation
from judge.core.run import Output
from judge.core.tasks import Checking
from judge.core.testcases import Content, TestCase
from judge.engine.engine import Engine
from judge.engine.plan import PreparedTest
from judge.engine.preparing.drift import is_written_by_reference
from judge.engine.preparing.empty_answers import expects_printed_answers, is_blank, printed_nothing
from judge.engine.preparing.programs import ProblemPrograms
from judge.engine.running.making import NoOutput, files_written, generated_input, reference_answer
from judge.formats.lockfile import read_lock
from judge.parsing.text import chunks, normalised_chunks
from judge.sandbox.runner import Runner
from judge.store.blobs import Blob
from judge.store.cache import fingerprint

Inputs = list[tuple[TestCase, Blob]]


class _Step(Struct, frozen=True):
    """One run of a generator or of the reference, whose output is wanted as a file."""

    test: str
    table: str
    """The key of the program's remembered outputs."""
    key: str
    """The key of this output among them."""
    run: Callable[[Runner], Output]
    blame: Callable[[str], Diagnostic]
    stdin: Blob | None = None


class TestMaker:
    """Turns a problem's test cases into files that are known by their hashes.

    What a generator or the reference has printed before is taken from the cache. Tests that are
    held in memory are written to the folder that `scratch` gives.
    """

    def __init__(
        self,
        engine: Engine,
        problem: Problem,
        programs: ProblemPrograms,
        scratch: Callable[[], Path],
    ) -> None:
        self._engine = engine
        self._problem = problem
        self._programs = programs
        self._scratch = scratch
        self._raw = problem.policy.raw_tests
        self._has_checked_reference = False
        self._typos: dict[str, Diagnostic] = {}
        """By test. Such a test is generated every time, so that the warning is never missed."""

    def inputs(self) -> Inputs:
        inputs = self._inputs(list(self._problem.tests.values()))
        for typo in dict.fromkeys(self._typos.values()):
            self._engine.emit(typo)
        return inputs

    def _inputs(self, cases: Sequence[TestCase]) -> Inputs:
        steps = [self._generating(case, case.generation) for case in cases if case.generation]
        blobs = self._stored((case.name, case.input) for case in cases if not case.generation)
        blobs |= self._run_all("generating tests", steps)
        return [(case, blobs[case.name]) for case in cases]

    def with_answers(self, inputs: Inputs, status: Status) -> list[PreparedTest]:
        """The whole tests, with the reference's answer wherever none is stored."""
        blobs = self._stored((case.name, case.answer) for case, _ in inputs if case.has_answer)
        if asked := self.ask_reference([pair for pair in inputs if not pair[0].has_answer], status):
            self.check_reference_prints(asked.values(), status)
        blobs |= asked
        return [PreparedTest.of(case, given, blobs[case.name]) for case, given in inputs]

    def ask_reference(self, inputs: Inputs, status: Status) -> dict[str, Blob]:
        """The reference's answer by test. If the reference fails, the refusal has this status."""
        reference = self._problem.authoring.reference
        if not inputs or reference is None:
            return {}
        plan = self._programs.reference_plan(inputs[0][0].name, status)
        if not plan.jury.task.interactor:  # then the answers need not follow a changed checker
            plan = replace(plan, jury=replace(plan.jury, checking=Checking(None)))
        built = plan.map(self._programs.executable)
        table = fingerprint("answers", self._programs.keys.of_plan(plan), self._raw)
        nothing = self._engine.blobs.adopt(os.devnull, raw=True)

        def blame(name: str, cause: str) -> Diagnostic:
            return error(f"on {name}, the reference {cause}", file=reference.path, status=status)

        def answering(test: PreparedTest) -> _Step:
            run = partial(reference_answer, plan=built, test=test)
            return _Step(test.name, table, test.key, run, partial(blame, test.name), test.input)

        steps = [answering(PreparedTest.of(case, given, nothing)) for case, given in inputs]
        return self._run_all("writing answers", steps)

    def check_reference_prints(self, answers: Iterable[Blob], status: Status) -> None:
        """Refuses or warns if the reference prints nothing on every test of the whole problem.

        `answers` are any that it has given already. It is run on more tests only if all are empty.
        """
        if self._has_checked_reference or not expects_printed_answers(self._problem):
            return
        self._has_checked_reference = True
        if not all(map(is_blank, answers)) or not (tests := self.tests_if_reference_is_silent()):
            return
        plan = self._programs.reference_plan(tests[0].name, status).map(self._programs.executable)
        with self._engine.pool.runner() as runner:
            files = files_written(runner, plan, tests[0])
        lock = read_lock(self._problem.files.lock) or {}
        by_user = [t for t in tests if t.case.has_answer and not is_written_by_reference(t, lock)]
        is_meant = bool(by_user) and all(is_blank(test.answer) for test in by_user)
        complaint = printed_nothing(
            self._problem, "on every test", files, status, may_be_meant=is_meant
        )
        refuse_if_any_error([complaint])
        self._engine.emit(complaint)

    def tests_if_reference_is_silent(self) -> list[PreparedTest]:
        """The whole problem's tests if the reference prints nothing on each, and otherwise none."""
        tests = []
        with suppress(Refusal):  # a failure is reported by the work that needs that test
            for case in self._problem.whole.tests.values():
                if case.settings.is_static:
                    continue
                inputs = self._inputs([case])
                answers = self.ask_reference(inputs, Status.FAILED)
                if not is_blank(answers[case.name]):
                    return []
                if case.has_answer:
                    answers = self._stored([(case.name, case.answer)])
                tests.append(PreparedTest.of(case, inputs[0][1], answers[case.name]))
            return tests
        return []

    def _generating(self, case: TestCase, generation: Generation) -> _Step:
        generator = self._programs.jury_executable(generation.generator)

        def warn(typo: str) -> None:
            cause = f"in {generator.name}, {typo}"
            self._typos[case.name] = warning(cause, "", self._problem.files.spec, generation.line)

        def run(runner: Runner) -> Output:
            return generated_input(runner, generator, self._programs.jury_limits, generation, warn)

        def blame(cause: str) -> Diagnostic:
            message = f"for {case.name}, `{generation.command}` {cause}"
            return error(message, "", self._problem.files.spec, generation.line, Status.JUDGE_ERROR)

        table = fingerprint("inputs", generator.key, self._raw)
        return _Step(case.name, table, fingerprint(generation.args, generation.file), run, blame)

    def _stored(self, contents: Iterable[tuple[str, Content]]) -> dict[str, Blob]:
        blobs = {}
        diagnostics: list[Diagnostic] = []
        for name, content in contents:
            folder = self._scratch() if isinstance(content, bytes) else None
            try:
                blobs[name] = self._engine.blobs.adopt(content, raw=self._raw, folder=folder)
            except Refusal as refusal:
                diagnostics += refusal.diagnostics
        refuse_if_any_error(diagnostics)
        return blobs

    def _run_all(self, label: str, steps: Sequence[_Step]) -> dict[str, Blob]:
        """Each step's output by test. A program that has failed once is not run again."""
        failures: dict[str, Diagnostic] = {}

        def output_of(runner: Runner, step: _Step) -> Blob | None:
            outputs = self._engine.remembered(step.table, str)
            if (blob := self._engine.blobs.find(outputs.get(step.key))) or step.table in failures:
                return blob
            try:
                blob = self._keep(step.run(runner))
            except NoOutput as failure:
                failures.setdefault(step.table, step.blame(str(failure)))
                return None
            if step.stdin.is_intact() if step.stdin else step.test not in self._typos:
                outputs[step.key] = blob.digest
            return blob

        blobs = self._engine.map(label, steps, output_of)
        refuse_if_any_error(failures.values())
        return {step.test: blob for step, blob in zip(steps, blobs, strict=True) if blob}

    def _keep(self, output: Output) -> Blob:
        try:
            with output.open() as stream:
                content = chunks(stream) if self._raw else normalised_chunks(stream)
                return self._engine.blobs.add(content)
        except UnicodeError:
            cause = "printed a byte-order mark, but no valid text; set `raw_tests: true` for binary"
            raise NoOutput(cause) from None
