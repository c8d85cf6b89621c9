"""Everything that one command found, and the exit code that it comes to."""

from judge.core.diagnostics import Diagnostic, Status
from judge.engine.events import Event, SandboxUsed, SourceRefused, SubmissionJudged
from judge.reports.rows import Row
from judge.reports.spool import Spool

_WEAKEST_FIRST = ("none", "partial", "full")


class Report:
    def __init__(self, *, strict: bool = False) -> None:
        self.strict = strict
        self.rows: list[Row] = []
        self.submissions = Spool()
        self.diagnostics: list[Diagnostic] = []
        self.findings = ""
        """What a command that is not about verdicts has to say in its last line."""
        self.extras: dict[str, object] = {}
        """What a command adds to the JSON report."""
        self._sandboxes: set[str] = set()

    def listen(self, event: Event) -> None:
        if isinstance(event, SubmissionJudged):
            self.rows.append(Row.of(event.submission))
            self.submissions.append(event.submission)
        elif isinstance(event, Diagnostic):
            self.diagnostics.append(event)
        elif isinstance(event, SourceRefused):
            self.rows.append(Row.of_refused(event))
        elif isinstance(event, SandboxUsed):
            self._sandboxes.add(event.level)

    @property
    def sandbox(self) -> str:
        return min(self._sandboxes, key=_WEAKEST_FIRST.index, default="none")

    def status_of(self, diagnostic: Diagnostic) -> Status:
        return Status.FAILED if self.strict and diagnostic.level == "warning" else diagnostic.status

    @property
    def status(self) -> Status:
        statuses = [Status.OK, *map(self.status_of, self.diagnostics)]
        statuses += [Status.FAILED for row in self.rows if row.failed]
        statuses += [Status.JUDGE_ERROR for row in self.rows if row.has_judge_error]
        return max(statuses)
