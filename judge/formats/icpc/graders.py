"""Groups and their scores, as the legacy format has them: a tree of graders."""

from math import inf, isfinite, isnan

from judge.core.problem import ScoreNode
from judge.core.programs import Program
from judge.core.score_tree import FLAGS
from judge.core.testcases import Group, ScoreScale, TestCase
from judge.formats.format import TestIndex
from judge.formats.icpc.data import Folder
from judge.formats.icpc.groups import Scheme, with_scale
from judge.formats.icpc.metadata import Metadata, flags
from judge.parsing.values import Invalid


def read_graders(
    data: Folder, metadata: Metadata, graders: list[Program], index: TestIndex
) -> Scheme:
    """The groups and the score tree of a package that is scored by the legacy format's graders."""
    scored = "scoring" in metadata.types
    tree = _node(data, graders)
    if not metadata.validator_scores or not scored:
        scale = ScoreScale.IGNORED
    else:
        scale = ScoreScale.UNBOUNDED if metadata.is_legacy else ScoreScale.OPTIONAL
    groups = []
    for folder in data.walk():
        cases = tuple(
            with_scale(part, scale) for part in folder.parts if isinstance(part, TestCase)
        )
        goes_on = not _stops_at_rejection(folder) and (
            scored or bool(flags(folder.inherited("grader_flags")))
        )
        groups += [Group(folder.name, index.add(cases), is_exhaustive=goes_on)] if cases else []
    best = tree.lowest if metadata.lower_is_better else tree.highest
    return Scheme(tuple(groups), best if scored and isfinite(best) else None, tree=tree)


def _stops_at_rejection(folder: Folder) -> bool:
    return folder.inherited("on_reject").choice(("break", "continue"), "break") == "break"


def _node(folder: Folder, graders: list[Program]) -> ScoreNode:
    grading, arguments = folder.inherited("grading"), folder.inherited("grader_flags")
    is_custom = grading.choice(("default", "custom"), "default") == "custom"
    if is_custom and len(graders) != 1:
        grading.error(f"this needs one program in graders/, and there are {len(graders)}")
    for flag in () if is_custom else flags(arguments):
        if flag not in FLAGS:
            arguments.error(f"the default grader has no flag `{flag}`")
    lowest, highest = folder.inherited("range").read(_range, (-inf, inf))
    return ScoreNode(
        folder.name,
        tuple(
            p.name if isinstance(p, TestCase) else _node(p, graders)
            for p in folder.parts
            if _has_tests(p)
        ),
        _stops_at_rejection(folder),
        flags(arguments),
        graders[0] if is_custom and graders else None,
        folder.inherited("accept_score").read(_real, 1.0),
        folder.inherited("reject_score").read(_real, 0.0),
        lowest,
        highest,
    )


def _has_tests(part: Folder | TestCase) -> bool:
    return isinstance(part, TestCase) or any(part.cases())


def _real(text: str) -> float:
    try:
        if not isnan(value := float(text)):
            return value
    except ValueError:
        pass
    raise Invalid(f"`{text}` is not a number")


def _range(text: str) -> tuple[float, float]:
    ends = list(map(_real, text.split()))
    if len(ends) != 2 or ends[0] > ends[1]:
        raise Invalid(f"`{text}` is not a range", "write it like `0 100`")
    return ends[0], ends[1]
