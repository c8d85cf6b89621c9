"""Reading a whole task, as CMS imports it or as task-maker would make it."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from judge.core.authoring import Authoring
from judge.core.diagnostics import BadInput, Refusal, refuse_if_any_error, warning
from judge.core.documents import Document, Syntax
from judge.core.limits import JURY_LIMITS, MIB, Limits
from judge.core.problem import Policy, Problem, ProblemFiles
from judge.core.programs import BuildRules, JuryProgram, Program
from judge.core.tasks import Batch, Interactive, OutputOnly, Task
from judge.formats.cms.folder import NOT_PROGRAMS, TaskFolder
from judge.formats.cms.gen_files import CASES, GEN_TOML, TestPlan, read_cases, read_gen
from judge.formats.cms.solutions import OFFICIAL, read_graders, read_solutions, solution_files
from judge.formats.cms.tests import read_groups, read_tests, with_stored_answers
from judge.formats.cms.toml_files import read_gen_toml, read_toml
from judge.formats.cms_rules import OUTPUT_LIMIT, cms_checking, cms_scoring
from judge.formats.documents import LANGUAGE_NAMES, language_code
from judge.formats.format import ProblemFolder, file_name, process_count
from judge.parsing import values
from judge.parsing.fields import Field

_CPP_STANDARDS = ("cpp17", "cpp", "cpp14")
"""task-maker builds as C++17. CMS offers C++20 too, and older tasks were written before either."""
_DECISIVE_KEYS = (
    *("name", "nome_breve", "time_limit", "timeout", "memory_limit", "memlimit", "infile"),
    *("outfile", "output_only", "output_only_testcases", "num_processes", "user_io", "n_input"),
    *("score_type", "score_type_parameters", "total_value", "max_score", "testcases"),
)
"""The keys on which a verdict or a score may depend."""


def read_cms(folder: ProblemFolder, spec_file: Path) -> Problem:
    """Reads the task in this folder, whose settings are in `spec_file`."""
    spec = _read_spec(folder, spec_file)
    task = TaskFolder(folder, spec)
    _refuse_unsupported(task)
    kind = _kind(task)
    checker = None if kind.interactor else task.program("check/checker", "cor/correttore")

    plan = _plan(task)
    refuse_if_any_error(task.diagnostics)  # more errors would only follow from these
    cases = read_tests(task, plan)
    rules = _build_rules(task, kind)
    sources = solution_files(task, rules)
    if kind.interactor:
        cases = [case.without_answer() for case in cases]
    elif not any(path.stem in OFFICIAL for path in sources):
        cases = with_stored_answers(task, cases)
    # An output is found by its test's name, and CMS asks for output_000.txt.
    prefix = "output_" if isinstance(kind, OutputOnly) else ""
    tests, groups = read_groups(task, plan, cases, prefix, bool(checker or kind.interactor))
    solutions = read_solutions(task, sources, groups)
    right = (s.program for s in solutions if s.program.path.stem in OFFICIAL or s.is_accepted)
    reference = min(right, key=lambda program: program.language == "python2", default=None)
    if not reference and not all(case.has_answer for case in cases):
        task.error("some answers are not in output/, and no sol/solution.* is there to write them")

    return Problem(
        id=task.name,
        tests=tests,
        groups=groups,
        name=task.text("title", "nome") or task.name,
        task=kind,
        checking=cms_checking(kind, checker),
        limits=_limits(task, kind),
        scoring=cms_scoring(groups),
        policy=Policy(rules, raw_tests=True, is_read_only=True),
        authoring=Authoring(
            validators=(JuryProgram(plan.validator, "cms"),) if plan.validator else (),
            reference=reference,
            solutions=tuple(solutions),
        ),
        files=ProblemFiles(
            task.path,
            testdata=task.path / "input",
            solutions=task.path / "sol",
            spec=spec.file,
            statements=tuple(_statements(task)),
        ),
    )


def _read_spec(folder: ProblemFolder, file: Path) -> Field:
    if file.suffix == ".toml":
        return read_toml(file, folder.diagnostics)
    spec = folder.reader.read(file, folder.diagnostics)
    if not spec:
        raise Refusal(folder.diagnostics)
    if not spec.is_map:
        raise BadInput("this is not a task's settings", "write lines of `key: value`", spec.file)
    for index, one in enumerate(folder.diagnostics):  # CMS does not mind a repeated key
        repeated = re.match(r"duplicate key `(.*)`", one.message)
        if repeated and repeated[1] not in _DECISIVE_KEYS:
            folder.diagnostics[index] = warning(one.message, one.fix, one.file, one.line)
    return spec


def _plan(task: TaskFolder) -> TestPlan:
    """The tests and subtasks in the file that task-maker would take them from."""
    toml = task.file(GEN_TOML)
    if toml and task.spec.file.suffix == ".toml":
        return read_gen_toml(task, toml)
    return read_cases(task) if task.file(CASES) else read_gen(task)


def _refuse_unsupported(task: TaskFolder) -> None:
    if controller := task.program("check/controller", "cor/controller"):
        task.error("tasks with a controller are not supported", file=str(controller.path))
    if task.text(key := "output_only_testcases"):
        task.spec[key].error("tasks that take both a program and outputs are not supported")
    if task.text(key := "output_optional_testcases"):
        task.spec[key].warn("only programs can be submitted here, and not outputs in their place")
    if not task.spec["task_type"].is_empty:
        task.spec["task_type"].warn("this is ignored, as CMS tells the type by the task's files")


def _kind(task: TaskFolder) -> Task[Program]:
    usual = ("", "") if task.is_for_task_maker else ("input.txt", "output.txt")
    files = _file_name(task.spec["infile"], usual[0]), _file_name(task.spec["outfile"], usual[1])
    if task.text("output_only") and task.spec["output_only"].read(values.boolean, False):
        return OutputOnly(*files)
    manager = task.program("check/manager", "cor/manager")
    if manager is None:
        if files[0] and files[0] == files[1]:
            task.spec["outfile"].error("an output that replaces the input is not supported")
        return Batch(*files)
    processes, user_io = task.spec["num_processes"], task.spec["user_io"]
    count = 1 if processes.is_empty else processes.read(process_count, 1)
    if (chosen := task.text("user_io")) not in ("", "std_io", "fifo_io"):
        user_io.warn("this is ignored, as CMS does", "use std_io or fifo_io")
        chosen = ""
    usually_fifos = not task.is_for_task_maker and _has_source(task, "stub")
    has_fifo_args = chosen == "fifo_io" if chosen else usually_fifos
    return Interactive(JuryProgram(manager, "cms"), has_fifo_args=has_fifo_args, processes=count)


def _file_name(field: Field, default: str) -> str | None:
    name = "" if field and field.is_empty else field.text(default)
    fix = 'write it like input.txt, or "" for the standard stream'
    return field.convert(name, lambda text: file_name(text, fix), name) if name else None


def _has_source(task: TaskFolder, stem: str) -> bool:
    return any(path.suffix not in ("", *NOT_PROGRAMS) for path in task.files_called(f"sol/{stem}"))


def _build_rules(task: TaskFolder, kind: Task[Program]) -> BuildRules:
    stems = _grader_stems(task, kind)
    return BuildRules(
        graders=tuple(read_graders(task, stems)),
        needs_grader=bool(stems),
        shared_folder=task.shared_folder,
        macro="EVAL",
        cpp_standards=_CPP_STANDARDS,
    )


def _grader_stems(task: TaskFolder, kind: Task[Program]) -> tuple[str, ...]:
    """What the task's graders are called. CMS goes by the kind of task; task-maker takes both."""
    stems = ("stub", "grader") if kind.interactor else ("grader", "stub")
    wanted = stems if task.is_for_task_maker else stems[:1]
    return tuple(stem for stem in wanted if _has_source(task, stem))


def _limits(task: TaskFolder, kind: Task[Program]) -> Limits:
    time, memory = task.field("time_limit", "timeout"), task.field("memory_limit", "memlimit")
    if isinstance(kind, OutputOnly) and "0" in (task.text(time.name), task.text(memory.name)):
        return replace(JURY_LIMITS, output=OUTPUT_LIMIT)  # CMS runs nothing, so they mean nothing
    for field in (time, memory):
        if field.is_empty and not isinstance(kind, OutputOnly):
            field.warn("there is none, so the limit for the jury's programs is used")
    return Limits(
        JURY_LIMITS.time if time.is_empty else time.read(lambda t: values.seconds(f"{t}s"), 1.0),
        JURY_LIMITS.memory if memory.is_empty else memory.read(values.byte_count, MIB),
        OUTPUT_LIMIT,
    )


def _statements(task: TaskFolder) -> Iterator[Document]:
    """A PDF comes first, since a task's LaTeX is made for its contest's own template."""
    syntaxes = {".pdf": Syntax.PDF, ".md": Syntax.MARKDOWN, ".tex": Syntax.POLYGON}
    primary = task.spec["primary_language"]
    stated = "" if primary.is_empty else language_code(primary.text())
    languages = {"english": "en", "statement": stated or "en", "testo": stated or "it"}
    languages |= {name: code for code, name in LANGUAGE_NAMES.items()}
    for stem, language in languages.items():
        for ending, syntax in syntaxes.items():
            for folder in ("statement", "testo"):
                if path := task.optional_file(f"{folder}/{stem}{ending}"):
                    yield Document(path, syntax, language)
