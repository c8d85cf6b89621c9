"""Running generators and references for their outputs, unless the cache has those already."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from judge.core.diagnostics import Diagnostic, refuse_if_any_error
from judge.core.run import Output
from judge.engine.engine import Engine
from judge.engine.running.making import NoOutput
from judge.parsing.text import chunks, normalised_chunks
from judge.sandbox.runner import Runner
from judge.store.blobs import Blob

_NOT_WRITTEN = "none"
"""What the cache has in place of the hash of an optional output that was not made."""


class Step(Struct, frozen=True):
    """One run of a generator or of a reference, whose outputs are wanted as files."""

    table: str
    """The key of the program's remembered outputs."""
    keys: tuple[str, ...]
    """The keys of this run's outputs among them."""
    run: Callable[[Runner], Iterable[Output | None]]
    """Gives an output, or None, for each key. It may raise NoOutput."""
    blame: Callable[[str], Diagnostic]
    may_be_reused: Callable[[], bool]
    """Says, after the run, whether its outputs may be remembered."""


def run_steps(
    engine: Engine, label: str, steps: Sequence[Step], *, raw: bool
) -> list[list[Blob | None]]:
    """Each step's outputs. A program that has failed once is not run again, and is refused."""
    failures: dict[str, Diagnostic] = {}

    def outputs_of(runner: Runner, step: Step) -> list[Blob | None]:
        remembered = engine.remembered(step.table, str)
        digests = [remembered.get(key) for key in step.keys]
        blobs = [None if one == _NOT_WRITTEN else engine.blobs.find(one) for one in digests]
        if blobs.count(None) == digests.count(_NOT_WRITTEN) or step.table in failures:
            return blobs
        try:
            blobs = [_kept(engine, output, raw) if output else None for output in step.run(runner)]
        except NoOutput as failure:
            failures.setdefault(step.table, step.blame(str(failure)))
            return []
        if step.may_be_reused():
            for key, blob in zip(step.keys, blobs, strict=True):
                remembered[key] = blob.digest if blob else _NOT_WRITTEN
        return blobs

    outputs = engine.map(label, steps, outputs_of)
    refuse_if_any_error(failures.values())
    return outputs


def _kept(engine: Engine, output: Output, raw: bool) -> Blob:
    try:
        with output.open() as stream:
            return engine.blobs.add(chunks(stream) if raw else normalised_chunks(stream))
    except UnicodeError:
        cause = "printed a byte-order mark, but no valid text; set `raw_tests: true` for binary"
        raise NoOutput(cause) from None
