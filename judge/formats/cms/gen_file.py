"""Reading gen/GEN, in which each line has a generator's arguments, or starts a subtask."""

import re

from judge.formats.cms.folder import TaskFolder
from judge.formats.cms.plan import TestPlan


def read_gen(task: TaskFolder) -> TestPlan:
    """The plan in gen/GEN, which is empty if there is no such file."""
    plan = TestPlan(task, "gen/GEN")
    generator = task.program("gen/generator", "gen/generatore")
    plan.validator = task.program("gen/validator", "gen/valida")
    # To CMS, `# ST: 5` starts a subtask. To task-maker it is a comment.
    gap = "" if task.is_for_task_maker else r"\s*"
    directive = re.compile(rf"#(?:{gap}(ST|COPY)|(STNAME|STDEP)):([^#]*)")
    for line in plan.lines():
        found = directive.match(line)
        name, value = (found[1] or found[2], found[3].strip()) if found else ("", "")
        if name == "ST":
            plan.start_subtask(value)
        elif name == "STNAME":
            plan.name_subtask(value)
        elif name == "STDEP":
            plan.depend_on(value.split())
        elif name == "COPY":
            plan.add_test(copy=value)
        elif args := line.partition("#")[0].split():
            plan.add_test(generator, tuple(args))
    return plan
