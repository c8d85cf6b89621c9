"""Keeping submissions in the history, and finding them there again for --resume."""

from judge.cli.invocation import Invocation
from judge.core.diagnostics import BadInput, warning
from judge.core.programs import Program
from judge.core.results import Submission
from judge.core.wording import printable
from judge.engine.builds import Builds
from judge.formats.loading import Loaded
from judge.reports.stored import in_full, restored
from judge.store.history import History


class Recorder:
    """Outside a workspace there is no history, so a journal in the cache stands in for --resume.
    A history that cannot be written to costs a warning, and not the verdict."""

    def __init__(self, invocation: Invocation, loaded: Loaded) -> None:
        self.resumes: bool = invocation.options["resume"]
        self._invocation = invocation
        self._keeps_sources = loaded.workspace.history is not None
        journal = invocation.engine.cache.path("tables", "journal")
        self._history = History(loaded.workspace.history or journal)
        self._ids = self._history.by_terms(printable(loaded.problem.id)) if self.resumes else {}
        self._has_failed = False

    def keep(self, submission: Submission, source: bytes, terms: str) -> None:
        if self._has_failed:
            return
        try:
            result = in_full(submission) | {"terms": terms}
            self._history.add(source if self._keeps_sources else b"", result)
        except BadInput as refusal:
            self._invocation.emit_all(
                warning(d.message, d.fix, d.file) for d in refusal.diagnostics
            )
            self._has_failed = True

    def find(self, builds: Builds, program: Program, terms: str) -> Submission | None:
        stored = self._history.result(self._ids[terms]) if terms in self._ids else None
        return restored(stored, builds.problem, program) if stored else None
