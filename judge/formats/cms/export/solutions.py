"""A problem's graders and solutions, in sol/."""

import os
import re

from judge.core.authoring import Expectation, Rule, Solution
from judge.core.problem import Problem
from judge.core.programs import Grader
from judge.core.verdict import Verdict
from judge.formats.bundle import Bundle, BundledProgram
from judge.formats.cms.export.subtasks import Subtask
from judge.formats.cms.solutions import CHECKS, OFFICIAL, ZERO
from judge.formats.cms.tests import subtask_names
from judge.formats.tree import Tree, plain_name

_GRADER_ENDINGS = {"c": ".c", "cpp": ".cpp", "java": ".java", "python3": ".py", "csharp": ".cs"}
_COMMENTS = {
    **dict.fromkeys(
        (".c", ".cpp", ".cc", ".java", ".kt", ".rs", ".go", ".js", ".cs", ".pas"), "//"
    ),
    **dict.fromkeys((".py", ".rb", ".sh"), "#"),
    ".hs": "--",
}


def add_graders(tree: Tree, bundle: Bundle, task_name: str) -> None:
    """CMS takes one source for each language, and headers. It calls a submission after the task."""
    stem = _grader_stem(bundle.problem)
    for grader in bundle.problem.policy.build_rules.graders:
        files = _grader_files(grader, stem, task_name)
        if files is None:
            tree.lose(
                f"the grader for {grader.language}: CMS has no such language, or takes one file"
            )
        elif any(tree.files.get(f"sol/{name}", text) != text for name, text in files.items()):
            tree.lose(f"the grader for {grader.language}: another has a header of the same name")
        else:
            tree.add("sol", files)
            if grader.language == "java":
                tree.lose(f"the class of a Java solution: in CMS it must be called {task_name}")


def _grader_files(grader: Grader, stem: str, task_name: str) -> dict[str, bytes] | None:
    headers = {name: text for name, text in grader.files if re.fullmatch(r"[^/]+\.h", name)}
    sources = [text for name, text in grader.files if name not in headers]
    if grader.language not in _GRADER_ENDINGS or len(sources) > 1:
        return None
    text, name = sources[0], task_name.encode()
    if grader.language == "python3":
        text = re.sub(rb"(?m)^(\s*from )solution\b", rb"\g<1>" + name, text)
        text = re.sub(
            rb"(?m)^(\s*import (?:[\w.]+, *)*)solution( as \w+)?\b",
            lambda match: match[1] + name + (match[2] or b" as solution"),
            text,
        )
    elif grader.language == "java":
        text = _with_java_names(text, stem, task_name)
    return headers | {stem + _GRADER_ENDINGS[grader.language]: text}


def _with_java_names(text: bytes, stem: str, task_name: str) -> bytes:
    text = re.sub(rb"\b[Gg]rader\b", stem.encode(), text)
    return re.sub(rb"\bSolution\b", task_name.encode(), text)


def add_solutions(tree: Tree, bundle: Bundle, task_name: str, subtasks: list[Subtask]) -> None:
    """The reference is called `solution`, and each says what it expects as task-maker reads it."""
    problem = bundle.problem
    for solution in problem.authoring.solutions:
        program, staged = solution.program, bundle.programs.get(solution.program)
        obstacle = _obstacle(tree, problem, solution, staged)
        if obstacle or staged is None:
            tree.lose(f"{program.path.name}: {obstacle}")
            continue
        main = staged.stage.solution or staged.stage.main
        text, ending = staged.stage.files[main], os.path.splitext(main)[1]
        text = text.replace(b"@check-", b"check-")  # of a task that it was imported from
        if staged.stage.grader and ending == ".java":
            text = _with_java_names(text, _grader_stem(problem), task_name)
        if b"ONLINE_JUDGE" in text:
            tree.lose("the macro ONLINE_JUDGE, which some solutions use: CMS defines EVAL")
        checks = _checks(tree, problem, solution.expectation, subtasks)
        if ending in _COMMENTS:  # at the end, which keeps a #! line and the numbers of lines
            text += "".join(f"{_COMMENTS[ending]} {check}\n" for check in checks).encode()
        elif checks:
            tree.lose(f"what is expected of {program.path.name}")
        tree.files[_place(tree, problem, solution, ending)] = text


def _grader_stem(problem: Problem) -> str:
    return "stub" if problem.task.interactor else "grader"


def _obstacle(
    tree: Tree, problem: Problem, solution: Solution, staged: BundledProgram | None
) -> str | None:
    """Why the solution cannot go into the task, if it cannot."""
    if staged is None:
        return "it is no program, or its language is not known"
    if any(Verdict.CE in rule.required for rule in solution.expectation.rules):
        return "it is meant not to compile"
    stage = staged.stage
    if set(staged.files()) - {stage.solution, stage.main, *stage.grader}:
        return "CMS takes a solution as one file"
    grader = f"sol/{_grader_stem(problem)}{_GRADER_ENDINGS.get(staged.language.package_code)}"
    return "its grader is left out" if stage.grader and grader not in tree.files else None


def _place(tree: Tree, problem: Problem, solution: Solution, ending: str) -> str:
    if solution.program == problem.authoring.reference and solution.is_accepted:
        return f"sol/solution{ending}"
    name = plain_name(solution.program.path.stem)
    while name in (*OFFICIAL, "grader", "stub") or f"sol/{name}{ending}" in tree.files:
        name += "_"
    return f"sol/{name}{ending}"


def _checks(
    tree: Tree, problem: Problem, expectation: Expectation, subtasks: list[Subtask]
) -> list[str]:
    """The `@check-` lines that follow from the expectation."""
    named = dict(zip(subtask_names([""] * len(subtasks)), subtasks, strict=True))
    everything = frozenset(problem.tests)
    right = [rule for rule in expectation.rules if rule.permitted == (Verdict.AC,)]
    accepted = {test for rule in right for test in _tests_of(rule, everything)}
    found = {"accepted": [name for name, subtask in named.items() if subtask.tests <= accepted]}
    for rule in expectation.rules:
        if not rule.required or Verdict.AC in rule.required:
            continue
        check = next((name for name, wanted in CHECKS.items() if wanted == rule.required), "zero")
        if problem.task.interactor:  # in CMS, a crash outweighs the WA that caused it
            check = "zero"
        tests = _tests_of(rule, everything) - accepted
        holders = [name for name, one in named.items() if one.tests - accepted == tests]
        if holders and set(rule.required) <= set(ZERO):
            found.setdefault(check, []).append(holders[0])
        else:
            tree.lose("expectations of PARTIAL, and of failures that are not in one subtask")
    if expectation.scores:
        tree.lose("expected scores")
    return [f"@check-{check}: {' '.join(names)}" for check, names in found.items() if names]


def _tests_of(rule: Rule, everything: frozenset[str]) -> frozenset[str]:
    return everything if rule.tests is None else rule.tests
