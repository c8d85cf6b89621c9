"""Valid inputs that are not among the tests, with their answers, for all survivors to try."""

from pathlib import Path
from random import Random

from msgspec import Struct

from judge.analysis.audit.subject import Subject
from judge.analysis.generating import Generated, Generators
from judge.analysis.rig import NoAnswer, Rig
from judge.analysis.search import Deadline
from judge.analysis.shrinking.survey import outline_of
from judge.analysis.shrinking.text import numbers_in
from judge.core.programs import Generation
from judge.sandbox.runner import Runner

LARGEST_MODEL = 1 << 14
"""Only small tests, and the commands that made them, are models for more."""


class Entry(Struct, frozen=True):
    data: bytes
    answer: bytes | None
    made: Generated | None


class Corpus:
    """It draws on the `stress` commands, on the `generate` commands with other seeds, and, where
    a validator can vouch for them, on the tests with a number changed."""

    def __init__(self, subject: Subject, rig: Rig) -> None:
        builds = subject.builds
        models = [test for test in subject.tests if test.input.size <= LARGEST_MODEL]
        lines: list[Generation] = [t.case.generation for t in models if t.case.generation]
        stress = builds.problem.stress
        builds.prepare(jury=[command.generator for command in stress])
        self.generators = Generators(builds, [*stress, *lines])
        self._rig = rig
        self._texts = [Path(test.input.path).read_bytes() for test in models]
        self._seen = set(self._texts)
        self._sources: list[Generators | None] = [
            *[Generators(builds, stress)] * (2 if stress else 0),
            *[Generators(builds, lines, starts_small=False)] * bool(lines),
            *[None] * (rig.has_validator and bool(models)),
        ]

    @property
    def has_sources(self) -> bool:
        return bool(self._sources)

    def entries(self, numbers: range, deadline: Deadline) -> list[Entry]:
        def entry(runner: Runner, number: int) -> Entry | None:
            return None if deadline.has_passed else self._entry(runner, number)

        return list(filter(None, self._rig.builds.engine.stage("making inputs", numbers, entry)))

    def _entry(self, runner: Runner, number: int) -> Entry | None:
        turn, index = divmod(number, len(self._sources))
        source = self._sources[index]
        share, rank = self._sources.count(source), index - self._sources.index(source)
        made = source.make(runner, turn * share + rank) if source else None
        data = made.data if made else self._varied(turn)
        if data in self._seen:
            return None
        self._seen.add(data)
        try:
            is_invalid = self._rig.objection(runner, data)
            return None if is_invalid else Entry(data, self._rig.answer(runner, data), made)
        except NoAnswer:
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
