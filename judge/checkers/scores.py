"""What a checker's score makes of an accepted output."""

from msgspec import Struct
from msgspec.structs import replace

from judge.core.results import Outcome
from judge.core.testcases import ScoreScale, TestSettings
from judge.core.verdict import Verdict
from judge.core.wording import points


class Score(Struct, frozen=True):
    """The number that a checker gave an output, with its scale if the protocol fixes one."""

    value: float
    scale: ScoreScale | None = None
    """What the value means, or None if the test's settings decide that."""


def with_points_info(accepted: Outcome, settings: TestSettings) -> Outcome | str:
    """The outcome of testlib's `quitpi`, which accepts an output and leaves its score to a scorer.

    It is only a pass where the test has no points, since nothing says how many were earned.
    """
    if settings.worth == 0 or settings.scale is ScoreScale.IGNORED:
        return scored(accepted, None, settings)
    return "called `quitpi`, whose text is no score; call `quitp` or `quitf` instead"


def scored(accepted: Outcome, score: Score | None, settings: TestSettings) -> Outcome | str:
    """An accepted output's outcome with its score, or else what is wrong with that score."""
    if settings.scale is ScoreScale.UNBOUNDED or (score and settings.scale is ScoreScale.OPTIONAL):
        if score is None or score.scale:
            ways = "by `kit.score`, testlib's `quitp`, or an ICPC checker's score.txt"
            return f"accepted the output, but gave no score, which this test needs: {ways}"
        if score.value < 0 and settings.has_strict_scores:
            return f"gave the score {points(score.value)}, which is negative"
        return replace(accepted, points=score.value)
    if settings.scale is ScoreScale.AWARDED:
        if score is None:
            return replace(accepted, points=0.0)
        verdict = Verdict.AC if score.value > 0 else Verdict.PARTIAL
        return replace(
            accepted, verdict=verdict, fraction=float(score.value > 0), points=score.value
        )
    if score is None or settings.scale is ScoreScale.IGNORED:
        return accepted
    if settings.scale is ScoreScale.FORBIDDEN:
        return "gave a score to a test that is only passed or failed"

    scale = score.scale or settings.scale
    maximum = {ScoreScale.FRACTION: 1.0, ScoreScale.PERCENT: 100.0}.get(
        scale, settings.out_of or settings.worth or 0.0
    )
    if not maximum:  # such as a sample, where any points at all are a pass
        fraction = float(score.value > 0)
    elif 0 <= score.value <= maximum * (1 + 1e-9):
        fraction = 1.0 if score.value >= maximum * (1 - 1e-9) else score.value / maximum
    else:
        kind = "a fraction" if scale is ScoreScale.FRACTION else "a score"
        return (
            f"gave the score {points(score.value)}, which is not {kind} from 0 to {points(maximum)}"
        )
    verdict = Verdict.AC if fraction == 1 else Verdict.PARTIAL
    return replace(accepted, verdict=verdict, fraction=fraction)
