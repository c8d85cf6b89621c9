"""A sample of what some generators print, from which to learn what their inputs are like."""

from contextlib import suppress
from itertools import accumulate

from judge.core.diagnostics import Refusal
from judge.engine.engine import Engine
from judge.sandbox.runner import Runner
from judge.services.inputs.generating import Generators
from judge.services.inputs.search import Deadline, first_found

SAMPLE_INPUTS = 60
"""What is true of nine inputs in ten is true of this many only once in 500 times."""
MAX_SAMPLE_BYTES = 1 << 20
MAX_EQUAL_INPUTS = 8
"""A generator whose first this many inputs are all the same is taken to have no other."""


def sample(engine: Engine, generators: Generators, deadline: Deadline) -> list[bytes]:
    """The generators' first inputs, or fewer if they are large or the time runs out.

    They are the same ones however soon a search ended, and whatever order it ran in.
    """
    inputs: dict[int, bytes] = {}

    def is_enough(runner: Runner, number: int) -> bool | None:
        with suppress(Refusal):  # a failure has been found, and is worth more than this one
            inputs[number] = generators.make(runner, number).data
        so_far = list(inputs.values())
        is_constant = len(so_far) >= MAX_EQUAL_INPUTS and len(set(so_far)) == 1
        return is_constant or sum(map(len, so_far)) > MAX_SAMPLE_BYTES or None

    first_found(engine, range(SAMPLE_INPUTS), is_enough, deadline)
    in_order = [inputs[number] for number in sorted(inputs)]
    totals = zip(in_order, accumulate(map(len, in_order)), strict=True)
    return [data for data, total in totals if total <= MAX_SAMPLE_BYTES]
