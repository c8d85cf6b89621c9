"""Results that can be used again, because nothing that they depend on has changed."""

from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from judge import __version__
from judge.core.programs import Program
from judge.core.results import CaseResult, Outcome
from judge.core.verdict import Verdict
from judge.engine.builds import Builds
from judge.engine.engine import Engine
from judge.engine.trial import Test, Trial
from judge.store.cache import fingerprint


class EarlierResults:
    def __init__(self, engine: Engine, trial: Trial) -> None:
        checking = fingerprint(own_code(), trial.jury.key)
        machine = (engine.pool.protections, engine.stack_limit)
        running = (
            trial.solution.key,
            trial.limits,
            trial.command.cpu_time,
            trial.file_writing,
            machine,
        )
        self._results = engine.remembered(fingerprint("results", running, checking), CaseResult)
        self.outcomes = engine.remembered(fingerprint("outcomes", checking), Outcome)

    def get(self, test: Test) -> CaseResult | None:
        result = self._results.get(test.key)
        return result and replace(result, name=test.case.name, cached=True)

    def keep(self, test: Test, result: CaseResult) -> None:
        is_settled = result.verdict is not Verdict.JE and not result.borderline
        if is_settled and test.is_intact():
            self._results[test.key] = replace(result, name="", picture=None)


class Terms:
    """All that a whole submission's result depends on, apart from the machine."""

    def __init__(self, builds: Builds, tests: list[Test]) -> None:
        self._builds = builds
        self._tests = tests

    def of(self, program: Program, identity: str) -> str:
        """Nothing, for a program whose files are not known."""
        builds = self._builds
        language = builds.language_of(program)
        limits = builds.engine.settings.limits(builds.problem, language)
        commands = builds.catalog.languages.get(language or "")
        return identity and fingerprint(
            self._of_problem, str(program.path), identity, commands, limits
        )

    @cached_property
    def _of_problem(self) -> str:
        builds, problem = self._builds, self._builds.problem
        return fingerprint(
            __version__,
            builds.engine.settings.skip_nothing,
            [(test.case.name, test.key) for test in self._tests],
            [replace(group, cases=()) for group in problem.groups],
            [(builds.identity_of(h.program, jury=True), h.protocol) for h in problem.helpers],
            (problem.comparison, problem.passes, problem.total, problem.grading),
        )


@cache
def own_code() -> str:
    """A corrected judge must not repeat an old one's verdicts, whatever its version says."""
    home = Path(__file__).parents[1]
    files = sorted(file for file in home.rglob("*") if file.suffix in (".py", ".c"))
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
