"""Results that can be used again, because nothing that they depend on has changed."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from judge.core.results import CaseResult, Outcome
from judge.core.verdict import Verdict
from judge.engine.engine import Engine
from judge.engine.trial import Test, Trial
from judge.store.cache import fingerprint


class EarlierResults:
    def __init__(self, engine: Engine, trial: Trial) -> None:
        checking = fingerprint(_own_code(), trial.jury.key)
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
            self._results[test.key] = replace(result, name="")


@cache
def _own_code() -> str:
    """A corrected judge must not repeat an old one's verdicts, whatever its version says."""
    files = sorted(
        file for file in Path(__file__).parents[1].rglob("*") if file.suffix in (".py", ".c")
    )
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
