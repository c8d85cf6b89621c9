"""What a stress test found, for people and as JSON."""

import shlex
from collections.abc import Iterator

from judge.core.verdict import Verdict
from judge.core.wording import counted, printable, shown, size
from judge.services.shrinking.reading import MAX_CELLS, is_manageable
from judge.services.stress.stress import Counterexample, StressRequest, StressResult
from judge.store.result_json import Json

MAX_JSON_TEXT_SIZE = 1 << 16


def summary(result: StressResult) -> str:
    if result.counterexample:
        return f"{result.counterexample.result.verdict} on input {result.runs:,}"
    rate = f"{result.runs / result.seconds:,.0f} a second"
    return f"no failure in {counted(result.runs, 'input')} ({result.different:,} different, {rate})"


def notes(request: StressRequest, found: Counterexample, lock_command: str) -> Iterator[str]:
    """How the input was shrunk, how far it can be trusted, and how to keep it."""
    failure = found.failure
    made, original, smallest = failure.made, failure.original, failure.smallest
    sizes = f"shrunk from {size(len(original.input))} to {size(len(smallest.input))}"
    maker = "" if made.is_steered else f", from `{made.generation.command}`"
    was_shrunk = smallest != original
    where = f"the original is {shown(found.original_file)}{maker}"
    yield f"{sizes if was_shrunk else 'not shrunk'}; {where}"
    if not (made.choices or is_manageable(smallest.input)):
        yield f"only {MAX_CELLS:,} tokens can be shrunk; have the generator use {{size}}"
    elif failure.ran_out_of_time and request.budget.shrink_seconds:
        yield "shrinking ran out of time; --shrink-seconds gives it more"
    if was_shrunk and not (made.choices or found.is_validated):
        yield "there is no validator, so the shrunk input may break the constraints"
    if request.save_as:
        yield f"saved as {shown(request.save_as)}"
    elif found.result.verdict is not Verdict.JE:
        yield f"to keep it as a test, {_how_to_keep(found, lock_command)}"


def as_json(request: StressRequest, result: StressResult) -> Json:
    facts: Json = {"runs": result.runs, "seconds": round(result.seconds, 3)}
    if (found := result.counterexample) is None:
        return facts
    smallest = found.failure.smallest
    return facts | {
        "input": printable(smallest.input[:MAX_JSON_TEXT_SIZE]),
        "answer": printable((smallest.answer or b"")[:MAX_JSON_TEXT_SIZE]),
        "output": smallest.result.output,
        "input_file": printable(shown(request.save_as or found.shrunk_file)),
        "original_file": printable(shown(found.original_file)),
    }


def _how_to_keep(found: Counterexample, lock_command: str) -> str:
    name = f"stress-{found.shrunk_file.parent.name}.in"
    if found.group is None:
        return f"add --save {name}"
    place = shlex.quote(shown(found.result.problem.files.testdata / found.group / name))
    return f"add --save {place}, and then run {lock_command}"
