"""A task's solutions.json: its solutions, and the verdict that each should get in each subtask."""

from collections.abc import Collection

from judge.core.authoring import Expectation, Rule, Solution
from judge.core.programs import Program
from judge.core.testcases import Group
from judge.core.verdict import Verdict
from judge.core.wording import listed, quoted, suggestion
from judge.formats.cms_rules import ANY_VERDICT, ZERO, permitted_with
from judge.formats.tps.folder import TaskFolder
from judge.parsing.fields import Field

SOLUTIONS = "solutions.json"
MODEL = "model_solution"

_REQUIRED: dict[str, tuple[Verdict, ...]] = {
    MODEL: (),
    "correct": (),
    "partially_correct": (Verdict.PARTIAL,),
    "incorrect": (Verdict.WA,),
    "protocol_violation": (Verdict.WA,),  # not of TPS itself, but used at IOI 2022
    "time_limit": (Verdict.TLE,),
    # TPS cannot tell these two apart.
    "memory_limit": (Verdict.MLE, Verdict.RTE),
    "runtime_error": (Verdict.RTE, Verdict.MLE),
    "time_limit_and_runtime_error": (Verdict.TLE, Verdict.RTE, Verdict.MLE),
    "failed": (Verdict.PARTIAL, *ZERO),
}
"""For each verdict of TPS, the judge's verdicts of which some test must get one."""

_BEST_KNOWN = Expectation("AC or PARTIAL", (Rule((Verdict.AC, Verdict.PARTIAL)),))
"""What is expected of an output-only task's model solution. Full points may be out of reach."""


def read_solutions(
    task: TaskFolder, groups: dict[str, Group], languages: Collection[str] | None
) -> tuple[list[Solution], Program | None]:
    """The solutions, with the model solution first, and that one's program.

    `languages` has the codes of the languages that solutions may use.
    """
    solutions: list[Solution] = []
    model = None
    # Older versions of TPS check no verdict, so their tasks list only the exceptions that matter.
    is_by_subtask = bool(task.mentions("scripts/internal/invoke.py", rb"""["']except["']"""))
    for name, field in task.json(SOLUTIONS, decides_verdicts=False).entries().items():
        path, language = task.file(f"solution/{name}"), task.catalog.by_ending(name)
        verdict = field["verdict"].text()
        if not path:
            field.warn("this is left out, as it is not in solution/")
        elif not language or (languages is not None and language.package_code not in languages):
            field.warn("this is left out, as the task cannot be solved in its language")
        elif unknown := _unknown_verdicts(field):
            cause = f"this is left out, as the verdict {quoted(unknown[0])} is not known"
            field.warn(cause, suggestion(unknown[0], _REQUIRED))
        else:
            program = Program(path)
            expectation = _expectation(verdict, field["except"], groups, is_by_subtask)
            if verdict == MODEL and task.spec["type"].text() == "OutputOnly":
                expectation = _BEST_KNOWN
            solution = Solution(program, expectation)
            if verdict == MODEL and model:
                field.error(f"{model.path.name} is the {MODEL} already", "make one `correct`")
            model = program if verdict == MODEL else model
            solutions.insert(0 if verdict == MODEL else len(solutions), solution)
    return solutions, model


def _unknown_verdicts(solution: Field) -> list[str]:
    fields = (solution["verdict"], *solution["except"].entries().values())
    return [text for field in fields if (text := field.text()) not in _REQUIRED]


def _expectation(
    usual: str, exceptions: Field, groups: dict[str, Group], is_by_subtask: bool
) -> Expectation:
    """Unless `is_by_subtask`, a usual verdict that is a failure need only occur somewhere."""
    verdicts = dict.fromkeys(groups, usual)
    named = exceptions.entries()
    for name, field in named.items():
        if name in groups:
            verdicts[name] = field.text()
        else:
            field.warn("no subtask with tests has this name", suggestion(name, groups))
    if not any(_REQUIRED[verdict] for verdict in verdicts.values()):
        return Expectation()
    if not (named or is_by_subtask):
        required = _REQUIRED[usual]
        return Expectation(_label(usual), (Rule(permitted_with(required), required),))
    rules: list[Rule] = []
    names: dict[str, list[str]] = {}
    for name, verdict in verdicts.items():
        group = groups[name]
        is_exact = is_by_subtask or name in named or not _REQUIRED[usual]
        required = _REQUIRED[verdict] if is_exact else ()
        permitted = permitted_with(_REQUIRED[verdict])
        rules.append(Rule(permitted, required, frozenset(group.tests), group.name))
        if is_exact:
            names.setdefault(_label(verdict), []).append(group.name)
    parts = [f"{label} on {listed(found, 'and')}" for label, found in names.items()]
    if sum(map(len, names.values())) < len(groups):
        rules.append(Rule(ANY_VERDICT, _REQUIRED[usual]))
        parts.append(f"{_label(usual)} elsewhere")
    return Expectation("; ".join(parts), tuple(rules))


def _label(verdict: str) -> str:
    return "not AC" if verdict == "failed" else listed(_REQUIRED[verdict] or ["AC"])
