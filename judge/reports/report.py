"""Everything that one command found, and the exit code that it comes to."""

from judge.core.diagnostics import Diagnostic, Status
from judge.core.results import Submission
from judge.engine.events import Event, SubmissionJudged


class Report:
    def __init__(self, *, strict: bool = False) -> None:
        self.strict = strict
        self.sandbox = "none"
        self.submissions: list[Submission] = []
        self.diagnostics: list[Diagnostic] = []
        self.findings = ""
        """What a command that is not about verdicts has to say in its last line."""
        self.extras: dict[str, object] = {}
        """What a command adds to the JSON report."""

    def listen(self, event: Event) -> None:
        if isinstance(event, SubmissionJudged):
            self.submissions.append(event.submission)
        elif isinstance(event, Diagnostic):
            self.diagnostics.append(event)

    def status_of(self, diagnostic: Diagnostic) -> Status:
        return Status.FAILED if self.strict and diagnostic.level == "warning" else diagnostic.status

    @property
    def status(self) -> Status:
        statuses = [Status.OK, *map(self.status_of, self.diagnostics)]
        statuses += [Status.FAILED for found in self.submissions if found.failed]
        statuses += [Status.JUDGE_ERROR for found in self.submissions if found.has_judge_error]
        return max(statuses)
