"""Shrinking passes that simplify a generator's random choices.

The generator is run again on the simpler choices, so every candidate input is well formed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from judge.services.inputs.generating import Choice, Generated
from judge.services.shrinking.moves import Pass, nearer, runs

Values = list[int]
CandidatesByPosition = Iterator[Iterator[Values]]

MAX_CHOICES_TO_DROP_RUNS = 100
"""Dropping every short run of choices is a last resort, tried only up to this many choices."""


def simplicity(generated: Generated) -> tuple[int, int, list[int]]:
    """A sort key for generated inputs, in which lower is simpler."""
    return (
        len(generated.data),
        len(generated.choices),
        [abs(c.value - c.simplest) for c in generated.choices],
    )


def _drop_iterations(generated: Generated) -> CandidatesByPosition:
    """Drops iterations of a loop, and lowers the choice that says how many there are."""
    choices = generated.choices

    def without(
        count: int, groupings: list[dict[int, int]], dropped_range: range
    ) -> Iterator[Values]:
        for iteration_of in groupings:
            kept = (i for i in range(len(choices)) if iteration_of.get(i, -1) not in dropped_range)
            yield [choices[i].value - (len(dropped_range) if i == count else 0) for i in kept]

    for count, choice in enumerate(choices):
        if choice.value > max(choice.simplest, 1) and (groupings := _loops(choices, count)):
            for dropped_range in runs(choice.value):
                if choice.value - len(dropped_range) >= choice.simplest:
                    yield without(count, groupings, dropped_range)


def _loops(choices: Sequence[Choice], count: int) -> list[dict[int, int]]:
    """Ways to map later choices to iterations, if the choice at index `count` is a loop's count.

    A call site that draws the same number of times in each iteration marks the iterations out.
    """
    iterations, own = choices[count].value, choices[count].place
    later = list(takewhile(lambda i: choices[i].place != own, range(count + 1, len(choices))))
    totals = Counter(choices[index].place for index in later)
    regular = [place for place, total in totals.items() if total % iterations == 0]
    groupings: list[dict[int, int]] = []
    for markers in (regular, regular[:1]):
        seen = dict.fromkeys(markers, 0)
        iteration, iteration_of = -1, {}
        for index in later:
            if (place := choices[index].place) in seen:
                iteration = seen[place] * iterations // totals[place]
                seen[place] += 1
            iteration_of[index] = iteration
        groupings += [iteration_of] if markers and iteration_of not in groupings else []
    return groupings


def _lower_each(generated: Generated) -> CandidatesByPosition:
    def lowered(index: int) -> Iterator[Values]:
        values = [choice.value for choice in generated.choices]
        for value in nearer(values[index], generated.choices[index].simplest):
            yield [*values[:index], value, *values[index + 1 :]]

    return map(lowered, range(len(generated.choices)))


def _flatten_runs(generated: Generated) -> CandidatesByPosition:
    """Sets whole runs of choices to their simplest values."""

    def flattened(run: range) -> Iterator[Values]:
        if any(generated.choices[i].value != generated.choices[i].simplest for i in run):
            yield [c.simplest if i in run else c.value for i, c in enumerate(generated.choices)]

    return (flattened(run) for run in runs(len(generated.choices)) if len(run) > 1)


def _lower_equals(generated: Generated) -> CandidatesByPosition:
    """Lowers equal choices together, because some bugs need two values to be the same."""

    def lowered(choice: Choice) -> Iterator[Values]:
        for value in nearer(choice.value, choice.simplest):
            yield [value if c.value == choice.value else c.value for c in generated.choices]

    tally = Counter(choice.value for choice in generated.choices)
    return map(lowered, {c.value: c for c in generated.choices if tally[c.value] > 1}.values())


def _drop_runs(generated: Generated) -> CandidatesByPosition:
    """Drops short runs of choices, for loops that no choice counts, such as one ended by chance."""
    values = [choice.value for choice in generated.choices]

    def dropped(start: int) -> Iterator[Values]:
        for length in (4, 3, 2, 1):
            if start + length < len(values):
                yield values[:start] + values[start + length :]

    return map(dropped, range(len(values) if len(values) <= MAX_CHOICES_TO_DROP_RUNS else 0))


PASSES: list[Pass[Generated, Values]] = [
    _drop_iterations,
    _flatten_runs,
    _lower_equals,
    _lower_each,
    _drop_runs,
]
