"""A native problem as a task that CMS's Italian loader imports."""

import re
from math import ceil
from typing import Any

from judge.core.diagnostics import BadInput
from judge.core.limits import MIB
from judge.core.problem import Problem
from judge.core.tasks import Interactive, named_files
from judge.formats.bundle import Bundle
from judge.formats.cms.export.checker import add_checker
from judge.formats.cms.export.solutions import add_graders, add_solutions
from judge.formats.cms.export.subtasks import Subtask, subtasks_of
from judge.formats.cms.score_types import codename
from judge.formats.documents import attachments, by_language
from judge.formats.tree import Tree
from judge.languages.folders import substituted
from judge.store.files import read_regular

_STATEMENT = "statement/statement.pdf"


def to_cms(bundle: Bundle) -> Tree:
    problem, tree = bundle.problem, Tree()
    _refuse_unsupported(bundle)
    # CMS makes the task's name that of a submission's module or class.
    name = re.sub(r"^(?=\d)|\W", "_", problem.id, flags=re.ASCII)
    _add_tests(tree, bundle)
    subtasks = subtasks_of(problem, tree)
    tree.add_yaml("task.yaml", _spec(problem, name, subtasks, tree.renamed))
    add_checker(tree, bundle)
    add_graders(tree, bundle, name)
    if problem.policy.build_rules.graders and not any(f.startswith("sol/") for f in tree.files):
        raise BadInput("CMS can take none of the graders", "add one that is one C++ source")
    add_solutions(tree, bundle, name, subtasks)
    _add_statement(tree, bundle)
    _add_attachments(tree, problem)
    _note_losses(tree, problem)
    return tree


def _add_statement(tree: Tree, bundle: Bundle) -> None:
    problem = bundle.problem
    document = next(iter(by_language(problem.files, "statement").values()), None)
    if document and document.is_pdf:
        tree.files[_STATEMENT] = str(document.path)
    elif document:
        text = substituted(read_regular(document.path), problem.constants)
        tree.files[f"statement/statement{document.path.suffix}"] = text
        if pdf := bundle.renderer.statement_pdf(tree):
            tree.files[_STATEMENT] = pdf


def _add_attachments(tree: Tree, problem: Problem) -> None:
    for name, path in attachments(problem.files, "att/").items():
        if name.count("/") > 1:
            tree.lose("the attachments that are in folders")
        else:
            tree.files[name] = path


def _refuse_unsupported(bundle: Bundle) -> None:
    problem = bundle.problem
    checking, interactor = problem.checking, problem.task.interactor
    unsupported = {
        "several passes": problem.task.passes > 1,
        "an objective": problem.objective,
        "both an interactor and a checker": interactor
        and (checking.checkers or checking.comparison),
        "answers that the interactor may read": interactor
        and interactor.protocol != "cms"
        and any(read_regular(answer.path).strip() for _, answer in bundle.tests.values()),
    }
    for what in (what for what, applies in unsupported.items() if applies):
        raise BadInput(f"a problem with {what} cannot be a CMS task", file=problem.files.spec)


def _add_tests(tree: Tree, bundle: Bundle) -> None:
    for number, case in enumerate(bundle.problem.tests.values()):
        given, answer = bundle.tests[case.name]
        tree.renamed[case.name] = codename(number)
        tree.files[f"input/input{number}.txt"] = given.path
        tree.files[f"output/output{number}.txt"] = answer.path
        if case.name.startswith("sample/") and not bundle.problem.task.interactor:
            tree.files[f"att/input{number}.txt"] = given.path
            tree.files[f"att/output{number}.txt"] = answer.path


def _spec(
    problem: Problem, name: str, subtasks: list[Subtask], codenames: dict[str, str]
) -> dict[str, Any]:
    input_file, output_file = named_files(problem.task)
    spec: dict[str, Any] = {
        "name": name,
        "title": problem.name,
        "time_limit": problem.limits.time,
        "memory_limit": ceil(problem.limits.memory / MIB),
        "infile": input_file or "",
        "outfile": output_file or "",
    }
    if problem.is_output_only:
        spec["output_only"] = True
    if isinstance(problem.task, Interactive):
        spec["user_io"] = "fifo_io" if problem.task.has_fifo_args else "std_io"
    # CMS matches only the start of a codename, so without the `$`, 100 would take 1000 too.
    patterns = ("|".join(sorted(codenames[test] for test in one.tests)) for one in subtasks)
    return spec | {
        "n_input": len(problem.tests),
        "score_type": "GroupMin",
        "score_type_parameters": [
            [subtask.points, f"({pattern})$"]
            for subtask, pattern in zip(subtasks, patterns, strict=True)
        ],
        "score_precision": 2,
        "score_mode": "max_subtask",
        "public_testcases": "all",
        "token_mode": "disabled",
        "primary_language": "en",
    }


def _note_losses(tree: Tree, problem: Problem) -> None:
    authoring, interactor = problem.authoring, problem.task.interactor
    unsupported = {
        f"a statement for CMS: add {_STATEMENT}, or import with --no-statement": _STATEMENT
        not in tree.files,
        "the names of groups and tests: they are numbered in order": True,
        "the generators: the tests that they made are stored": problem.generators,
        "the validators and the jury's tests": authoring.validators or authoring.jury_tests,
        "the visualizer": authoring.visualizer,
        "the editorial": problem.files.editorial,
        "time_multipliers": problem.time_multipliers,
        "WA for a rejected solution that then crashes or hangs: it is RTE or TLE": interactor
        and interactor.protocol != "cms",
    }
    for what in (what for what, applies in unsupported.items() if applies):
        tree.lose(what)
