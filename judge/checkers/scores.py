"""What a checker's score makes of an accepted output."""

from msgspec import Struct
from msgspec.structs import replace

from judge.core.problem import Rubric, Scale
from judge.core.results import Outcome
from judge.core.verdict import Verdict
from judge.core.wording import points


class Score(Struct, frozen=True):
    value: float
    scale: Scale | None = None
    """None if it is for the test to say what the value means."""


def scored(accepted: Outcome, score: Score | None, rubric: Rubric) -> Outcome | str:
    """An accepted output's outcome with its score, or else what is wrong with that score."""
    if rubric.scale is Scale.UNBOUNDED or (score and rubric.scale is Scale.OPTIONAL):
        if score is None or score.scale:
            return "accepted the output, but wrote no score.txt, which this test needs"
        return replace(accepted, points=score.value)
    if score is None or rubric.scale is Scale.IGNORED:
        return accepted
    if rubric.scale is Scale.FORBIDDEN:
        return "gave a score to a test that is only passed or failed"

    scale = score.scale or rubric.scale
    most = {Scale.FRACTION: 1.0, Scale.PERCENT: 100.0}.get(
        scale, rubric.out_of or rubric.worth or 0.0
    )
    if not most:  # such as a sample, where any points at all are a pass
        fraction = float(score.value > 0)
    elif 0 <= score.value <= most * (1 + 1e-9):
        fraction = 1.0 if score.value >= most * (1 - 1e-9) else score.value / most
    else:
        kind = "a fraction" if scale is Scale.FRACTION else "a score"
        return f"gave the score {points(score.value)}, which is not {kind} from 0 to {points(most)}"
    verdict = Verdict.AC if fraction == 1 else Verdict.PARTIAL
    return replace(accepted, verdict=verdict, fraction=fraction)
