"""Reading a whole task, to be judged as CMS would judge what TPS exports."""

import re
from collections.abc import Iterator

from judge.core.authoring import Authoring
from judge.core.diagnostics import BadInput, refuse_if_any_error
from judge.core.limits import JURY_LIMITS, Limits
from judge.core.problem import Policy, Problem, ProblemFiles
from judge.core.programs import BuildRules, Grader, JuryProgram, Program
from judge.core.tasks import Batch, Interactive, OutputOnly, Task, TwoSteps
from judge.disk.listing import entries
from judge.formats.cms_graders import cms_grader
from judge.formats.cms_rules import OUTPUT_LIMIT, cms_checking, cms_scoring
from judge.formats.format import ProblemFolder, process_count
from judge.formats.tps.folder import TaskFolder
from judge.formats.tps.public import attachments_of, documents_of
from judge.formats.tps.solutions import MODEL, SOLUTIONS, read_solutions
from judge.formats.tps.subtasks import read_subtasks
from judge.formats.tps.tests import HEADER, read_tests
from judge.parsing import values

_PLAIN_TYPES: dict[str, Task[Program]] = {
    "Batch": Batch(),
    "OutputOnly": OutputOnly(),
    "TwoSteps": TwoSteps(),
}
_LANGUAGES = {"cpp": "cpp", "java": "java", "pas": "pascal", "py": "python"}
"""The name in problem.json of each language, by its ending, which names its grader's folder too."""
_CPP_SCRIPTS = (
    "public/cpp/compile_cpp.sh",
    "scripts/internal/compile_solution.sh",
    "scripts/compile.sh",
)
"""The scripts that build a solution: the contestants', TPS's, and that of older versions of TPS."""
_MANAGER, _CHECKER = "grader/manager.cpp", "checker/checker.cpp"


def read_tps(folder: ProblemFolder) -> Problem:
    task = TaskFolder(folder)
    type_name = _type_name(task)
    has_grader = task.flag("has_grader", type_name != "OutputOnly")
    graders = tuple(_graders(task)) if has_grader else ()
    if has_grader and not graders:
        fix = 'add one, or set "has_grader": false'
        task.error("there is no grader in grader/", fix, "problem.json")
    checker = _checker(task, type_name)

    listed, cases = read_tests(task, is_output_only=type_name == "OutputOnly")
    if type_name == "Communication" and not checker:
        cases = {name: case.without_answer() for name, case in cases.items()}
    subtasks = read_subtasks(task, listed, cases, shows_samples=not _has_secrets(task, graders))
    languages = [grader.language for grader in graders] if has_grader else None
    solutions, model = read_solutions(task, subtasks.groups, languages)
    if not model and not all(case.has_answer for case in cases.values()):
        cause = f"some answers are not in tests/, and there is no `{MODEL}` to write them"
        task.error(cause, "", SOLUTIONS)

    kind = _kind(task, type_name, model)
    groups = tuple(subtasks.groups.values())
    return Problem(
        id=task.name,
        tests=subtasks.tests,
        groups=groups,
        name=task.spec["title"].text(task.name),
        task=kind,
        checking=cms_checking(kind, checker),
        limits=_limits(task, kind),
        scoring=cms_scoring(groups),
        policy=Policy(
            BuildRules(
                graders=graders,
                needs_grader=has_grader,
                macro="EVAL",
                cpp_standards=_cpp_standards(task),
            ),
            raw_tests=True,
            converts_crlf=True,  # TPS runs dos2unix on each input
            is_read_only=True,
        ),
        authoring=Authoring(subtasks.validators, reference=model, solutions=tuple(solutions)),
        files=ProblemFiles(
            task.path,
            testdata=task.path / "tests",
            solutions=task.path / "solution",
            spec=task.spec.file,
            statements=documents_of(task, "statement"),
            editorials=documents_of(task, "editorial"),
            attachments=attachments_of(task, _grader_name(task)),
        ),
    )


def _type_name(task: TaskFolder) -> str:
    spec = task.spec
    if not spec["type"]:
        raise BadInput("the task has no `type`", 'add "type": "Batch"', spec.file)
    name = spec["type"].choice((*_PLAIN_TYPES, "Communication"), "")
    refuse_if_any_error(task.diagnostics)
    is_communication = name == "Communication"
    if task.flag("has_manager", is_communication) != is_communication:
        spec["has_manager"].error("a task has a manager if and only if its type is Communication")
    for key in ("task_type_parameters", "type_params"):
        if not spec[key].is_empty:
            spec[key].warn("this is ignored: the task is judged as its other keys say")
    return name


def _required(task: TaskFolder, name: str, fix: str) -> Program:
    if program := task.program(name):
        return program
    raise BadInput(f"there is no {name}", fix, task.spec.file)


def _checker(task: TaskFolder, type_name: str) -> Program | None:
    # Before TPS had `has_checker`, it checked what a manager printed, as it did any output.
    is_old = task.mentions("scripts/internal/invoke_test.sh", rb"checker\.exe") and not (
        task.mentions("scripts/internal/problem_data.sh", rb"has_checker")
    )
    if not task.flag("has_checker", type_name != "Communication" or bool(is_old)):
        return None
    return _required(task, _CHECKER, 'add it, or set "has_checker": false')


def _kind(task: TaskFolder, type_name: str, model: Program | None) -> Task[Program]:
    if type_name in _PLAIN_TYPES:
        return _PLAIN_TYPES[type_name]
    manager = _required(task, _MANAGER, "add it, since the type is Communication")
    user_io = task.spec["user_io"].choice(("std_io", "fifo_io"), None)
    return Interactive(
        JuryProgram(manager, "cms"),
        has_fifo_args=user_io == "fifo_io" if user_io else _opens_fifos(task, model),
        processes=task.spec["num_processes"].read(process_count, 1),
    )


def _opens_fifos(task: TaskFolder, model: Program | None) -> bool:
    """Whether a solution opens the FIFOs itself, where problem.json does not say.

    It does in TPS, but some forks of TPS connect the standard streams instead. A `main` in C++
    that never uses its second argument was written for one of those.
    """
    sources = [f"grader/cpp/{_grader_name(task)}.cpp"] if task.flag("has_grader", True) else []
    sources += [f"solution/{model.path.name}"] if model and model.path.suffix == ".cpp" else []
    for source in sources:
        for parameters in task.mentions(source, rb"\b(?:int|signed|int32_t)\s+main\s*\(([^()]*)\)"):
            argv = re.findall(rb"\w+", parameters)[-1:]
            return bool(argv and task.mentions(source, rb"\b%s\s*\[\s*2\s*\]" % argv[0]))
    return True


def _cpp_standards(task: TaskFolder) -> tuple[str, ...]:
    """The task's own standard first. Its authors may have chosen a newer one in their shell."""
    return tuple(dict.fromkeys((task.cpp_language(*_CPP_SCRIPTS) or "cpp17", "cpp17", "cpp")))


def _grader_name(task: TaskFolder) -> str:
    return task.spec["grader_name"].text("grader")


def _graders(task: TaskFolder) -> Iterator[Grader]:
    """The grader of each language that has one, unless the language is switched off."""
    for ending, key in _LANGUAGES.items():
        folder = f"grader/{ending}"
        path = task.file(f"{folder}/{_grader_name(task)}.{ending}")
        language = task.catalog.by_ending(f"grader.{ending}")
        if path and language and task.flag(f"{key}_enabled", True):
            files = (task.file(f"{folder}/{entry.name}") for entry in entries(path.parent))
            if grader := cms_grader(task.name, language, path, list(filter(None, files))):
                yield grader


def _has_secrets(task: TaskFolder, graders: tuple[Grader, ...]) -> bool:
    """Whether tests have passwords in them, by which the grader knows that nobody has tampered.

    A contestant who saw them in a sample could pose as the grader.
    """
    sources = (content for grader in graders for _, content in grader.files)
    in_grader = any(b"secret" in content.lower() for content in sources)
    return in_grader or bool(task.file(HEADER) or task.mentions(_MANAGER, rb"(?i)secret"))


def _limits(task: TaskFolder, kind: Task[Program]) -> Limits:
    time, memory = task.spec["time_limit"], task.spec["memory_limit"]
    for field in (time, memory):
        if not field and not isinstance(kind, OutputOnly):
            field.error("this is missing", "add it")
    return Limits(
        time.read(lambda text: values.seconds(f"{values.number(text)}s"), JURY_LIMITS.time),
        memory.read(values.byte_count, JURY_LIMITS.memory),
        OUTPUT_LIMIT,
    )
