"""A task's subtasks, and how the scores of their tests add up."""

import re
from itertools import accumulate, pairwise

from judge.core.testcases import Aggregation
from judge.formats.cms.folder import TaskFolder
from judge.formats.cms.plan import Subtask, TestPlan
from judge.parsing import values
from judge.parsing.fields import Field

_SCORE_TYPES = {
    "Sum": Aggregation.SUM,
    "sum": Aggregation.SUM,
    "GroupMin": Aggregation.MIN,
    "min": Aggregation.MIN,
}


def codename(number: int) -> str:
    """What CMS calls the test with this number."""
    return f"{number:03}"


def overrides_gen(task: TaskFolder) -> bool:
    """Whether the spec has all three keys with which CMS does not look at gen/GEN."""
    keys = ("score_type", "score_type_parameters", "n_input")
    return not task.is_for_task_maker and not any(task.spec[key].is_empty for key in keys)


def read_subtasks(
    task: TaskFolder, plan: TestPlan, count: int, *, has_fractions: bool
) -> tuple[list[Subtask], Aggregation]:
    """The subtasks of `count` tests. `has_fractions` says that a test may be partly right."""
    declared = _score_type(task.spec["score_type"], has_fractions)
    parameters, everything = task.spec["score_type_parameters"], list(range(count))
    if overrides_gen(task):
        if declared is Aggregation.SUM and not parameters.is_list:
            return [Subtask(parameters.read(values.number, 0.0) * count, everything)], declared
        subtasks = _from_parameters(parameters, count)
        if len(subtasks) == len(plan.subtasks):
            for subtask, listed in zip(subtasks, plan.subtasks, strict=True):
                subtask.name, subtask.validator_args = listed.name, listed.validator_args
        return subtasks, declared or Aggregation.MIN

    total = task.spec["total_value"].read(values.number, 100.0)
    subtasks = plan.subtasks or [Subtask(total, everything)]
    is_grouped = len(subtasks) > 1 if task.is_for_task_maker else bool(plan.subtasks)
    usual = Aggregation.MIN if is_grouped else Aggregation.SUM
    if not task.is_for_task_maker and (declared not in (None, usual) or not parameters.is_empty):
        task.warn(
            "CMS ignores score_type and its parameters unless it has both, and n_input; "
            "the judge goes by score_type alone, as task-maker does"
        )
    return subtasks, declared or usual


def _score_type(field: Field, has_fractions: bool) -> Aggregation | None:
    name = "" if field.is_empty else field.text()
    if name == "GroupMul" and not has_fractions:  # a product of ones and zeros is their least
        return Aggregation.MIN
    if name and name not in _SCORE_TYPES:
        field.error(f"{name} is not supported", "the judge has Sum and GroupMin")
    return _SCORE_TYPES.get(name)


def _from_parameters(parameters: Field, count: int) -> list[Subtask]:
    """Each subtask's tests are a count of the next ones, a pattern, or a list of codenames."""
    pairs = [pair for item in parameters.items() if (pair := _points_and_tests(item))]
    numbers = dict(sorted((codename(number), number) for number in range(count)))
    if all(not tests.is_list and _is_count(tests.text()) for _, tests in pairs):
        ends = [0, *accumulate(int(tests.text()) for _, tests in pairs)]
        if ends[-1] > count:
            parameters.error(f"the subtasks have {ends[-1]} tests, but n_input is {count}")
        chosen = [list(numbers.values())[start:end] for start, end in pairwise(ends)]
    else:
        chosen = [_named_tests(tests, numbers) for _, tests in pairs]
    return [
        Subtask(points, sorted(set(tests)))
        for (points, _), tests in zip(pairs, chosen, strict=True)
    ]


def _is_count(text: str) -> bool:
    """With a leading zero, as in `003`, a number is a pattern."""
    return re.fullmatch(r"0|[1-9][0-9]{0,8}", text) is not None


def _points_and_tests(item: Field) -> tuple[float, Field] | None:
    parts = [item["max_score"], item["testcases"]] if item.is_map else item.items()
    if len(parts) < 2 or not all(parts):
        item.error("a subtask needs its points and its tests", "write it like [30, 5]")
        return None
    return parts[0].read(values.number, 0.0), parts[1]


def _named_tests(field: Field, numbers: dict[str, int]) -> list[int]:
    if field.is_list:
        return [numbers[name] for item in field.items() if (name := item.choice(numbers, None))]
    try:
        pattern = re.compile(field.text())
    except (re.error, OverflowError, RecursionError) as failure:
        field.error(f"this is not a regular expression: {failure}")
        return []
    return [number for name, number in numbers.items() if pattern.match(name)]
