"""Writing a native problem as a task that CMS's Italian loader imports.

`to_cms` lists the steps, which follow it in order. subtasks.py lays out the subtasks, and
checker.py fills check/.
"""

import os
import re
from math import ceil
from typing import Any

from judge.core.authoring import Expectation, Rule, Solution
from judge.core.diagnostics import BadInput
from judge.core.documents import DEFAULT_LANGUAGE, Document
from judge.core.limits import MIB
from judge.core.problem import Problem
from judge.core.programs import Grader
from judge.core.tasks import Interactive, named_files
from judge.core.verdict import Verdict
from judge.disk.files import read_regular
from judge.formats.cms.export.checker import add_checker
from judge.formats.cms.export.subtasks import MARK, SCORE_PRECISION, Layout, Subtask
from judge.formats.cms.solutions import CHECKS, OFFICIAL
from judge.formats.cms.tests import codename, subtask_names
from judge.formats.cms_rules import ZERO
from judge.formats.conversion import (
    ProblemContents,
    ProgramContents,
    check_one_time_limit,
    define_macro,
)
from judge.formats.documents import LANGUAGE_NAMES, attachments, by_language
from judge.formats.file_tree import FileTree, plain_name
from judge.languages.gathering.folders import substituted

_GRADER_ENDINGS = {"c": ".c", "cpp": ".cpp", "java": ".java", "python3": ".py", "csharp": ".cs"}
_COMMENTS = {".py": "#", ".rb": "#", ".sh": "#", ".hs": "--"} | dict.fromkeys(
    (".c", ".cpp", ".cc", ".java", ".kt", ".rs", ".go", ".js", ".cs", ".pas"), "//"
)


def to_cms(contents: ProblemContents) -> FileTree:
    problem, tree = contents.problem, FileTree()
    _refuse_unsupported(contents)
    # CMS makes the task's name that of a submission's module or class.
    name = re.sub(r"^(?=\d)|\W", "_", problem.id, flags=re.ASCII)
    layout = Layout(problem)
    check_one_time_limit(problem, tree)
    _add_tests(tree, contents, layout)
    add_checker(tree, contents, layout)
    _add_graders(tree, contents, name)
    if problem.policy.build_rules.graders and not any(f.startswith("sol/") for f in tree.files):
        raise BadInput("CMS can take none of the graders", "add one that is one C++ source")
    _add_solutions(tree, contents, name, layout.subtasks)
    if problem.policy.build_rules.macro != "EVAL":  # which CMS defines
        define_macro(problem, tree, "sol/")
    language = _add_statements(tree, contents)
    tree.add_yaml("task.yaml", _spec(problem, name, layout, language))
    _add_attachments(tree, problem)
    _note_losses(tree, problem)
    return tree


def _refuse_unsupported(contents: ProblemContents) -> None:
    problem = contents.problem
    checking, interactor = problem.checking, problem.task.interactor
    unsupported = {
        "several passes": problem.task.passes > 1,
        "an objective": problem.objective,
        "both an interactor and a checker": interactor
        and (checking.checkers or checking.comparison),
        "answers that the interactor may read": interactor
        and interactor.protocol != "cms"
        and any(read_regular(answer.path).strip() for _, answer in contents.tests.values()),
    }
    for what in filter(unsupported.get, unsupported):
        cause = f"a problem with {what} cannot be a CMS task"
        raise BadInput(cause, "change that, or use another format", problem.files.spec)


def _add_tests(tree: FileTree, contents: ProblemContents, layout: Layout) -> None:
    problem = contents.problem
    if problem.is_output_only and len(layout.tests) > len(problem.tests):
        cause = (
            "CMS would need two outputs for a test whose partial score counts only in some groups"
        )
        tree.refuse(
            cause, "use `include` for `requires`, and one kind of `score` for a shared test"
        )
    for number, test in enumerate(layout.tests):
        given, answer = contents.tests[test.name]
        files = {f"input/input{number}.txt": given, f"output/output{number}.txt": answer}
        tree.files |= {name: blob.path for name, blob in files.items()}
        if layout.is_marked(test):
            secret = list(files)[0 if problem.task.interactor else 1]
            tree.files[secret] = MARK.encode() + read_regular(files[secret].path)
        is_sample = test.name.startswith("sample/") and number < len(problem.tests)
        if is_sample and not problem.task.interactor:
            tree.files[f"att/input{number}.txt"] = given.path
            tree.files[f"att/output{number}.txt"] = answer.path


def _spec(problem: Problem, name: str, layout: Layout, language: str) -> dict[str, Any]:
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
        if problem.task.processes > 1:
            spec["num_processes"] = problem.task.processes
    # CMS matches only the start of a codename, so without the `$`, 100 would take 1000 too.
    codenames = {test: codename(number) for number, test in enumerate(layout.tests)}
    patterns = ("|".join(sorted(codenames[test] for test in one.tests)) for one in layout.subtasks)
    return spec | {
        "n_input": len(layout.tests),
        "score_type": "GroupMin",
        "score_type_parameters": [
            [subtask.points, f"({pattern})$"]
            for subtask, pattern in zip(layout.subtasks, patterns, strict=True)
        ],
        "score_precision": SCORE_PRECISION,
        "score_mode": "max_subtask",
        "public_testcases": "all",
        "token_mode": "disabled",
        "primary_language": language,
    }


def _add_graders(tree: FileTree, contents: ProblemContents, task_name: str) -> None:
    """Adds the graders that CMS can take: one source for each language, and its headers."""
    stem = _grader_stem(contents.problem)
    for grader in contents.problem.policy.build_rules.graders:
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
    """The grader's files, changed to call the solution by the task's name, as CMS does."""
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


def _add_solutions(
    tree: FileTree, contents: ProblemContents, task_name: str, subtasks: list[Subtask]
) -> None:
    """Adds the solutions, with task-maker's `@check-` comments. The reference is `solution`."""
    problem = contents.problem
    for solution in problem.authoring.solutions:
        program, staged = solution.program, contents.programs.get(solution.program)
        obstacle = _obstacle(tree, problem, solution, staged)
        if obstacle or staged is None:
            tree.lose(f"the solution {program.path.name}: {obstacle}")
            continue
        main = staged.stage.solution or staged.stage.main
        text, ending = staged.stage.files[main], os.path.splitext(main)[1]
        text = text.replace(b"@check-", b"check-")  # left from an earlier import
        if staged.stage.grader and ending == ".java":
            text = _with_java_names(text, _grader_stem(problem), task_name)
        checks = _checks(tree, problem, solution.expectation, subtasks)
        if ending in _COMMENTS:  # at the end, which keeps a #! line and the numbers of lines
            text += "".join(f"{_COMMENTS[ending]} {check}\n" for check in checks).encode()
        elif checks:
            tree.lose(f"what is expected of {program.path.name}")
        tree.files[_place(tree, problem, solution, ending)] = text
    if not any(name.startswith("sol/") for name in tree.files):
        tree.files["sol/.keep"] = b""  # CMS's importer lists the folder, and git keeps no empty one


def _grader_stem(problem: Problem) -> str:
    return "stub" if problem.task.interactor else "grader"


def _obstacle(
    tree: FileTree, problem: Problem, solution: Solution, staged: ProgramContents | None
) -> str | None:
    """Why the solution cannot go into the task, if it cannot."""
    if staged is None:
        return "it is not a program, or its language is not known"
    if any(Verdict.CE in rule.required for rule in solution.expectation.rules):
        return "it is meant not to compile"
    stage = staged.stage
    if set(staged.files()) - {stage.solution, stage.main, *stage.grader}:
        return "CMS takes a solution as one file"
    grader = f"sol/{_grader_stem(problem)}{_GRADER_ENDINGS.get(staged.language.package_code)}"
    return "its grader is left out" if stage.grader and grader not in tree.files else None


def _place(tree: FileTree, problem: Problem, solution: Solution, ending: str) -> str:
    if solution.program == problem.authoring.reference and solution.is_accepted:
        return f"sol/solution{ending}"
    name = plain_name(solution.program.path.stem)
    while name in (*OFFICIAL, "grader", "stub") or f"sol/{name}{ending}" in tree.files:
        name += "_"
    return f"sol/{name}{ending}"


def _checks(
    tree: FileTree, problem: Problem, expectation: Expectation, subtasks: list[Subtask]
) -> list[str]:
    """The `@check-` lines that follow from the expectation."""
    named = dict(zip(subtask_names([""] * len(subtasks)), subtasks, strict=True))
    right = [rule for rule in expectation.rules if rule.permitted == (Verdict.AC,)]
    accepted = {test for rule in right for test in _tests_of(rule, problem)}
    found = {"accepted": [name for name, subtask in named.items() if subtask.names <= accepted]}
    for rule in expectation.rules:
        if not rule.required or Verdict.AC in rule.required:
            continue
        check = next((name for name, wanted in CHECKS.items() if wanted == rule.required), "zero")
        if problem.task.interactor:  # in CMS, a crash outweighs the WA that caused it
            check = "zero"
        tests = _tests_of(rule, problem) - accepted
        holders = [name for name, one in named.items() if one.names - accepted == tests]
        if holders and set(rule.required) <= set(ZERO):
            found.setdefault(check, []).append(holders[0])
        else:
            tree.lose("expectations of PARTIAL, and of failures that are not in one subtask")
    if expectation.scores:
        tree.lose("expected scores")
    return [f"@check-{check}: {' '.join(names)}" for check, names in found.items() if names]


def _tests_of(rule: Rule, problem: Problem) -> frozenset[str]:
    return frozenset(problem.tests) if rule.tests is None else rule.tests


def _add_statements(tree: FileTree, contents: ProblemContents) -> str:
    """Adds the statements, and gives the code of the primary language."""
    documents = by_language(contents.problem.files, "statement")
    # CMS knows the language of one statement from the spec, and those of several by their names.
    stems = {code: LANGUAGE_NAMES[code] for code in documents if code in LANGUAGE_NAMES}
    if len(stems) < 2:
        stems = dict.fromkeys(list(documents)[:1], "statement")
    for code, document in documents.items():
        if code in stems:
            _add_statement(tree, contents, document, f"statement/{stems[code]}")
        else:
            tree.lose(f"{document.path.name}: CMS's importer has no name for its language")
    primary = next(iter(stems), DEFAULT_LANGUAGE)
    if (pdf := f"statement/{stems.get(primary, 'statement')}.pdf") not in tree.files:
        tree.lose(f"a statement for CMS: add {pdf}, or import with --no-statement")
    return primary


def _add_statement(
    tree: FileTree, contents: ProblemContents, document: Document, stem: str
) -> None:
    if document.is_pdf:
        tree.files[f"{stem}.pdf"] = str(document.path)
        return
    text = substituted(read_regular(document.path), contents.problem.constants)
    tree.files[stem + document.path.suffix] = text
    if pdf := contents.renderer.statement_pdf(document, tree):
        tree.files[f"{stem}.pdf"] = pdf


def _add_attachments(tree: FileTree, problem: Problem) -> None:
    for name, path in attachments(problem.files, "att/").items():
        if name.count("/") > 1:
            tree.lose("the attachments that are in folders")
        else:
            tree.files[name] = path


def _note_losses(tree: FileTree, problem: Problem) -> None:
    authoring, interactor = problem.authoring, problem.task.interactor
    unsupported = {
        "the names of groups and tests: they are numbered in order": True,
        "the generators: the tests that they made are stored": problem.generators,
        "the validators and the jury's tests": authoring.validators or authoring.jury_tests,
        "the visualizer": authoring.visualizer,
        "the editorial": problem.files.editorial,
        "WA for a rejected solution that then crashes or hangs: it is RTE or TLE": interactor
        and interactor.protocol != "cms",
    }
    tree.lose_if(unsupported)
