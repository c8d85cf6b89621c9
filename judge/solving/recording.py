"""Keeping submissions in the history, and finding them there again for --resume."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from judge.cache.cache import fingerprint
from judge.core.diagnostics import BadInput, Refusal, note, warning
from judge.core.limits import MIB
from judge.core.programs import Program
from judge.core.results import SubmissionResult
from judge.core.scoring import Skipping
from judge.core.verdict import Verdict
from judge.core.wording import counted, printable
from judge.engine import Handle, OutputPlan, PreparedProblem
from judge.history.history import DamagedResult, History
from judge.history.records import NOT_KEPT, SourceFiles
from judge.history.results import ExplainedResult, StoredResult, restored
from judge.languages.language import BINARY, CompileError
from judge.languages.reading import text_of

MAX_KEPT_BYTES = 64 * MIB
"""The limit on the files of one submission that the history keeps."""

_SKIPPING = Skipping.AFTER_FAILURE


def judge_and_record(
    prepared: PreparedProblem, programs: Sequence[Program], *, resume: bool
) -> Generator[SubmissionResult, None, None]:
    """The result of each solution, in order. Each is recorded as soon as it is known.

    With `resume`, a solution that has been recorded under the same key is not judged again.
    """
    recorder = _Recorder(prepared)
    recorded = recorder.find_all(programs) if resume else set()
    to_judge = [number for number in range(len(programs)) if number not in recorded]
    waiting: dict[int, SubmissionResult] = {}
    with closing(
        prepared.judge_unordered([programs[n] for n in to_judge], prepared.submit)
    ) as finished:
        for number, program in enumerate(programs):
            try:
                while number not in waiting and number not in recorded:
                    position, handle, result = next(finished)
                    recorder.keep(handle)
                    waiting[to_judge[position]] = result
            except Refusal:
                if number:
                    left = counted(len(programs) - number, "solution")
                    prepared.engine.emit(note(f"{left} got no result here; --resume continues"))
                raise
            if number not in recorded:
                yield waiting.pop(number)
            elif earlier := recorder.restore(program):
                yield earlier
            else:  # the solution or its recorded result has changed since `find_all` saw it
                yield from prepared.judge([program])


class _Recorder:
    """Records results in the workspace's history or, outside a workspace, in the cache.

    If the history cannot be written to, that is a warning, and the verdict is still given.
    """

    def __init__(self, prepared: PreparedProblem) -> None:
        history = prepared.loaded.workspace.history
        self._prepared = prepared
        self._history = History(history) if history else None
        self._ids: dict[str, int] = {}
        self._has_failed = False

    def keep(self, handle: Handle) -> None:
        result = handle.portable_result()
        if self._has_failed or result.verdict is Verdict.SKIPPED:
            return
        key, is_reusable = "", handle.is_reusable and not result.has_judge_error
        if handle.plan and is_reusable:
            key = self._prepared.submission_key(handle.program, handle.plan, _SKIPPING)
        if self._history is None:
            if key:
                table = msgspec.to_builtins(ExplainedResult.of(result))
                self._prepared.engine.tables.write(_table_for(key), table)
            return
        try:
            stored = replace(StoredResult.of(result), resume_key=key, origins=_origins_of(handle))
            self._history.add(_text_of(handle), stored, _files_of(handle))
        except BadInput as refusal:
            self._has_failed = True
            for diagnostic in refusal.diagnostics:
                self._prepared.engine.emit(
                    warning(diagnostic.message, diagnostic.fix, diagnostic.file)
                )

    def find_all(self, programs: Sequence[Program]) -> set[int]:
        """The positions of the programs that have a recorded result which still applies."""
        if self._history:
            self._ids = self._history.ids_by_key(printable(self._prepared.problem.id))
            if not self._ids:
                return set()
        return {number for number, program in enumerate(programs) if self.restore(program)}

    def restore(self, program: Program) -> SubmissionResult | None:
        """The program's recorded result, or None if it is missing, out of date or damaged."""
        prepared = self._prepared
        with suppress(CompileError, Refusal, DamagedResult, ValueError, msgspec.ValidationError):
            plan = prepared.plan(program)
            key = prepared.submission_key(program, plan, _SKIPPING)
            prepared.release(plan)
            if stored := self._stored(key):
                result = restored(stored, prepared.problem, program)
                return prepared.as_shown(replace(result, baselines=prepared.baselines), plan)
        return None

    def _stored(self, key: str) -> ExplainedResult | None:
        if self._history is None:
            table = self._prepared.engine.tables.read(_table_for(key), object)
            return msgspec.convert(table, ExplainedResult) if table else None
        return self._history.result(self._ids[key]) if key in self._ids else None


def _table_for(key: str) -> str:
    return fingerprint("submission", key)


def _origins_of(handle: Handle) -> dict[str, str]:
    """Where the files of a solution were, if it failed and its messages may name them."""
    plan = handle.plan
    if plan is None or isinstance(plan, OutputPlan) or not handle.portable_result().verdict.failed:
        return {}
    origins = plan.solution.files.origins.items()
    return {name: path for name, path in origins if (name + path).isprintable()}


def _text_of(handle: Handle) -> bytes:
    """The source as it was judged, even if it has been edited since.

    It is empty for a folder, for output files, and for a source that cannot be read.
    """
    plan, program = handle.plan, handle.program
    if isinstance(plan, OutputPlan) or program.is_folder:
        return b""
    with suppress(BadInput):
        return plan.solution.main_text if plan else text_of(program)
    return b""


def _files_of(handle: Handle) -> SourceFiles:
    """All that it takes to judge the submission again, if that can be kept.

    Headers from include folders are left out: they belong to the workspace, as the tests do.
    """
    plan = handle.plan
    if plan is None:
        return NOT_KEPT if handle.program.is_folder else SourceFiles()
    if isinstance(plan, OutputPlan):
        paths = {f"{name}.out": Path(path) for name, path in plan.files.items()}
        with suppress(OSError):
            if sum(path.stat().st_size for path in paths.values()) <= MAX_KEPT_BYTES:
                return SourceFiles({name: path.read_bytes() for name, path in paths.items()}, ".")
        return NOT_KEPT
    staged = plan.solution.files
    if staged.cargo_project or plan.solution.language.id == BINARY.id:
        return NOT_KEPT
    own = {
        name: content
        for name, content in staged.files.items()
        if name not in staged.grader and not name.startswith(".include/")
    }
    if sum(map(len, own.values())) > MAX_KEPT_BYTES:
        return NOT_KEPT
    if handle.program.is_folder:
        return SourceFiles(own, ".")
    return SourceFiles(own, staged.solution or staged.main) if len(own) > 1 else SourceFiles()
