"""An exported package's problem.yaml."""

import uuid
from math import ceil
from typing import Any

from judge.core.documents import DEFAULT_LANGUAGE
from judge.core.limits import MIB
from judge.core.problem import Objective
from judge.core.wording import duration, size
from judge.formats.icpc.export.arguments import default_flags
from judge.formats.icpc.export.draft import Dialect, Draft
from judge.formats.icpc.export.graders import allowed_languages
from judge.formats.icpc.export.statements import statement_languages

_MIN_PYPY_MEMORY = 256 * MIB


def add_spec(draft: Draft) -> None:
    problem = draft.problem
    identity = uuid.uuid5(uuid.NAMESPACE_OID, f"{problem.id} {problem.name} {problem.source}")
    languages = statement_languages(draft)
    has_one_name = draft.has_legacy_layout or languages == [DEFAULT_LANGUAGE]
    name = problem.name if has_one_name else dict.fromkeys(languages, problem.name)
    spec: dict[str, Any] = {"name": name, "uuid": str(identity)}
    spec |= {"source": problem.source} if problem.source else {}
    if draft.has_legacy_layout:
        spec |= _legacy_keys(draft)
    else:
        version = "2025-09" if draft.dialect is Dialect.CURRENT else "2023-07-draft"
        spec = {"problem_format_version": version, **spec, **_current_keys(draft)}
    draft.tree.add_yaml("problem.yaml", spec | {"limits": _limits(draft)})

    if draft.dialect is Dialect.DOMJUDGE:  # where its older versions look for the time limit
        draft.tree.files["domjudge-problem.ini"] = f"timelimit='{problem.limits.time!r}'\n".encode()
    if problem.objective is Objective.MINIMIZE and draft.dialect is not Dialect.LEGACY:
        draft.tree.lose(f"that a lower score is better: {draft.dialect.value} prefers a higher one")


def _types(draft: Draft) -> list[str]:
    """The problem's types that the dialect has, apart from whether it is scored."""
    problem = draft.problem
    kinds = {
        "interactive": (problem.task.interactor, True),
        "multi-pass": (problem.task.passes > 1, draft.dialect is not Dialect.LEGACY),
        "submit-answer": (problem.is_output_only, not draft.is_legacy),
    }
    for kind, (applies, is_known) in kinds.items():
        if applies and not is_known:
            draft.tree.lose(f"the type {kind}, which {draft.dialect.value} does not have")
    return [kind for kind, conditions in kinds.items() if all(conditions)]


def _current_keys(draft: Draft) -> dict[str, Any]:
    problem = draft.problem
    types = ["scoring"] * problem.scoring.is_scored + _types(draft)
    keys = {
        "type": types or "pass-fail",
        "allow_file_writing": True,
        "languages": allowed_languages(problem),
        "constants": problem.constants,
    }
    return {key: value for key, value in keys.items() if value}


def _legacy_keys(draft: Draft) -> dict[str, Any]:
    problem, is_domjudge = draft.problem, draft.dialect is Dialect.DOMJUDGE
    kept = _types(draft)
    scoring = "scoring" if problem.scoring.is_scored else "pass-fail"
    keys: dict[str, Any] = {"type": " ".join([scoring, *kept]) if is_domjudge else scoring}
    if draft.default_comparison:
        flags = " ".join(default_flags(draft.default_comparison))
        keys |= {"validation": "default"} | ({"validator_flags": flags} if flags else {})
    else:  # DOMjudge knows `custom` with one more word at most, and takes the rest from the type
        keys["validation"] = " ".join(["custom", *kept[:1], *["score"] * draft.validator_scores])
    if problem.objective is Objective.MINIMIZE and not is_domjudge:
        keys["grading"] = {"objective": "min"}
    return keys


def _limits(draft: Draft) -> dict[str, Any]:
    problem, time = draft.problem, draft.problem.limits.time
    limits: dict[str, Any] = {
        "memory": ceil(_memory(draft) / MIB),
        "output": ceil(problem.limits.output / MIB),
        "validation_time": ceil(problem.jury_limits.time),
        "validation_memory": ceil(problem.jury_limits.memory / MIB),
    }
    if draft.dialect is Dialect.LEGACY:
        cause = "the legacy format infers one from the solutions"
        draft.tree.lose(f"the time limit, {duration(time)}: {cause}")
        return limits
    limits["time_limit"] = time
    limits |= {"time_resolution": time} if time % 1 and not draft.has_legacy_layout else {}
    return limits | ({"validation_passes": problem.task.passes} if problem.task.passes > 1 else {})


def _memory(draft: Draft) -> int:
    """The memory limit to export, which is raised if a Python solution could not start in it.

    problemtools and BAPCtools limit address space, and run Python with PyPy, which needs
    `_MIN_PYPY_MEMORY` of it. DOMjudge limits the memory that is used.
    """
    limit, solutions = draft.problem.limits.memory, draft.problem.authoring.solutions
    staged = (draft.bundle.programs.get(solution.program) for solution in solutions)
    has_python = any(one and one.language.imports == "python" for one in staged)
    if limit >= _MIN_PYPY_MEMORY or not has_python or draft.dialect is Dialect.DOMJUDGE:
        return limit
    draft.tree.lose(
        f"the memory limit, {size(limit)}: it is raised to {size(_MIN_PYPY_MEMORY)}, "
        "because other tools cannot start Python in less"
    )
    return _MIN_PYPY_MEMORY
