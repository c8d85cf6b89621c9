"""Valid inputs that are not among the tests, with their answers, to try surviving mutants on."""

from pathlib import Path
from random import Random

from msgspec import Struct

from judge.core.programs import Generation
from judge.engine.running.making import NoOutput
from judge.sandbox.runner import Runner
from judge.services.audit.context import AuditContext
from judge.services.inputs.generating import Generated, Generators
from judge.services.inputs.search import Deadline
from judge.services.inputs.tester import InputTester
from judge.services.shrinking.reading import outline_of
from judge.services.shrinking.text import numbers_in

MAX_MODEL_TEST_BYTES = 1 << 14
"""Only tests up to this size, and the commands that made them, are models for new inputs."""


class CorpusInput(Struct, frozen=True):
    """A valid input with its answer and, if a generator printed it, how it was generated."""

    data: bytes
    answer: bytes | None
    generated: Generated | None


class Corpus:
    """A numbered supply of new inputs for a problem. Ask `candidates` for a range of them.

    It draws on the `stress` commands, on the `generate` commands with other seeds, and, if there is
    a validator to check the result, on the tests with a number changed.
    """

    def __init__(self, context: AuditContext, tester: InputTester) -> None:
        prepared = context.prepared
        models = [test for test in context.tests if test.input.size <= MAX_MODEL_TEST_BYTES]
        commands: list[Generation] = [t.case.generation for t in models if t.case.generation]
        stress = prepared.problem.authoring.stress
        self.generators = Generators(prepared, [*stress, *commands])
        self._tester = tester
        self._texts = [Path(test.input.path).read_bytes() for test in models]
        self._seen = set(self._texts)
        self._sources: list[Generators | None] = [
            *[Generators(prepared, stress)] * (2 if stress else 0),
            *[Generators(prepared, commands, starts_small=False)] * bool(commands),
            *[None] * (tester.has_validator and bool(models)),
        ]

    @property
    def has_sources(self) -> bool:
        return bool(self._sources)

    def candidates(self, numbers: range, deadline: Deadline) -> list[CorpusInput]:
        """The inputs with these numbers, without any that are repeated, invalid or unanswered."""

        def candidate(runner: Runner, number: int) -> CorpusInput | None:
            return None if deadline.has_passed else self._candidate(runner, number)

        return list(
            filter(None, self._tester.prepared.engine.map("making inputs", numbers, candidate))
        )

    def _candidate(self, runner: Runner, number: int) -> CorpusInput | None:
        turn, index = divmod(number, len(self._sources))
        source = self._sources[index]
        share, rank = self._sources.count(source), index - self._sources.index(source)
        generated = source.make(runner, turn * share + rank) if source else None
        data = generated.data if generated else self._varied(turn)
        if data in self._seen:
            return None
        self._seen.add(data)
        try:
            is_invalid = self._tester.objection(runner, data)
            return (
                None
                if is_invalid
                else CorpusInput(data, self._tester.answer(runner, data), generated)
            )
        except NoOutput:
            return None

    def _varied(self, turn: int) -> bytes:
        random = Random(turn)
        outline = outline_of(self._texts[turn % len(self._texts)])
        numbers = list(numbers_in(outline).items())
        if turn % 3 == 2:  # for overflows
            large = b"%d" % 10 ** random.choice([5, 6, 9, 9, 18])
            values = [cell for cell, _ in numbers if cell[0]] or [cell for cell, _ in numbers]
            return outline.changed(dict.fromkeys(values, large)).text()
        changes = {
            cell: b"%d" % random.choice([old - 1, old + 1, old // 2, old * 2, random.randrange(9)])
            for cell, old in random.sample(numbers, min(len(numbers), random.randint(1, 2)))
        }
        return outline.changed(changes).text()
