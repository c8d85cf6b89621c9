"""Simpler choices for a generator to make. It then prints an input that is well formed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from judge.services.inputs.generating import Choice, Generated
from judge.services.shrinking.moves import Pass, nearer, runs

Values = list[int]
Spots = Iterator[Iterator[Values]]

FEW = 100
"""Only among this many choices is every short run of them dropped, as a last resort."""


def simplicity(made: Generated) -> tuple[int, int, list[int]]:
    """Lower is simpler."""
    return len(made.data), len(made.choices), [abs(c.value - c.simplest) for c in made.choices]


def _drop_turns(made: Generated) -> Spots:
    """Drops turns of a loop, and lowers the choice that says how many there are."""
    choices = made.choices

    def without(count: int, readings: list[dict[int, int]], gone: range) -> Iterator[Values]:
        for turn_of in readings:
            kept = (i for i in range(len(choices)) if turn_of.get(i, -1) not in gone)
            yield [choices[i].value - (len(gone) if i == count else 0) for i in kept]

    for count, choice in enumerate(choices):
        if choice.value > max(choice.simplest, 1) and (readings := _loops(choices, count)):
            for gone in runs(choice.value):
                if choice.value - len(gone) >= choice.simplest:
                    yield without(count, readings, gone)


def _loops(choices: Sequence[Choice], count: int) -> list[dict[int, int]]:
    """Ways to tell which turn each later choice belongs to, if `count` is a number of turns. A
    place that is asked the same number of times in each turn marks them out."""
    turns, own = choices[count].value, choices[count].place
    later = list(takewhile(lambda i: choices[i].place != own, range(count + 1, len(choices))))
    totals = Counter(choices[index].place for index in later)
    regular = [place for place, total in totals.items() if total % turns == 0]
    readings: list[dict[int, int]] = []
    for markers in (regular, regular[:1]):
        seen = dict.fromkeys(markers, 0)
        turn, turn_of = -1, {}
        for index in later:
            if (place := choices[index].place) in seen:
                turn = seen[place] * turns // totals[place]
                seen[place] += 1
            turn_of[index] = turn
        readings += [turn_of] if markers and turn_of not in readings else []
    return readings


def _lower_each(made: Generated) -> Spots:
    def lowered(index: int) -> Iterator[Values]:
        values = [choice.value for choice in made.choices]
        for value in nearer(values[index], made.choices[index].simplest):
            yield [*values[:index], value, *values[index + 1 :]]

    return map(lowered, range(len(made.choices)))


def _flatten_runs(made: Generated) -> Spots:
    def flattened(run: range) -> Iterator[Values]:
        if any(made.choices[i].value != made.choices[i].simplest for i in run):
            yield [c.simplest if i in run else c.value for i, c in enumerate(made.choices)]

    return (flattened(run) for run in runs(len(made.choices)) if len(run) > 1)


def _lower_equals(made: Generated) -> Spots:
    """Some faults need two values to be the same."""

    def lowered(choice: Choice) -> Iterator[Values]:
        for value in nearer(choice.value, choice.simplest):
            yield [value if c.value == choice.value else c.value for c in made.choices]

    tally = Counter(choice.value for choice in made.choices)
    return map(lowered, {c.value: c for c in made.choices if tally[c.value] > 1}.values())


def _drop_runs(made: Generated) -> Spots:
    """For loops that no choice counts, such as one that goes on by chance."""
    values = [choice.value for choice in made.choices]

    def dropped(start: int) -> Iterator[Values]:
        for length in (4, 3, 2, 1):
            if start + length < len(values):
                yield values[:start] + values[start + length :]

    return map(dropped, range(len(values) if len(values) <= FEW else 0))


PASSES: list[Pass[Generated, Values]] = [
    _drop_turns,
    _flatten_runs,
    _lower_equals,
    _lower_each,
    _drop_runs,
]
