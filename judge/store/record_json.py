"""The history's records as JSON, for `judge history` and the server."""

from msgspec.structs import asdict

from judge.core.verdict import Verdict
from judge.core.wording import printable
from judge.store.history import KEY_FIELD, DamagedResult, History, Record
from judge.store.result_json import SCORES_FIELD, Json


def without_result(record: Record, verdict: Verdict | None = None, message: str = "") -> Json:
    """The keys of a result, for a submission that is waiting or that could not be judged."""
    facts = {"problem": record.problem, "source": record.filename, "language": record.language}
    unknown = ("score", "max_score", "as_expected", "expected", "time_limit_ms", "memory_limit_kib")
    rest: Json = {"verdict": verdict, "message": printable(message), "groups": [], "tests": []}
    return facts | dict.fromkeys((*unknown, "failure")) | rest


def record_json(history: History, record: Record) -> Json:
    """A submission in full as JSON: its id, status and time, with the keys of its result.

    If its result is damaged, it has what the record knows, and a `message` that says so.
    """
    try:
        result = history.result(record.id) if record.status == "done" else without_result(record)
    except DamagedResult as damage:
        result = without_result(record, Verdict(record.verdict or Verdict.JE), str(damage))
        result |= {"score": record.score, "max_score": record.max_score}
    result.pop(KEY_FIELD, None)
    result.pop(SCORES_FIELD, None)
    own = {"id": record.id, "status": record.status, "submitted_at": record.submitted_at}
    return own | {"failure": None} | result | own


def summary_json(record: Record) -> Json:
    """A submission as JSON for a list, with only what its record has."""
    return {"source" if key == "filename" else key: value for key, value in asdict(record).items()}
