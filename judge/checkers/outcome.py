"""What a check says about an output."""

from msgspec import Struct

from judge.core.verdict import Verdict


class Outcome(Struct, frozen=True):
    verdict: Verdict
    message: str = ""
    fraction: float = 0.0


ACCEPTED = Outcome(Verdict.AC, fraction=1.0)
