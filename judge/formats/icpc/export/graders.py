"""A problem's graders, as the files under include/ that a package adds to every solution."""

from judge.core.problem import Problem
from judge.core.programs import Grader
from judge.formats.drivers import drivers_for
from judge.formats.icpc.export.draft import Dialect, Draft

_CODES = {
    **{code: code for code in ("c", "cpp", "csharp", "go", "java", "python3")},
    "cpp17": "cpp",
    "cpp23": "cpp",
    "pypy": "python3",
}
"""The format's code for each language whose grader can find a solution of any file name."""


def add_graders(draft: Draft) -> None:
    rules, tree = draft.problem.policy.build_rules, draft.tree
    if rules.graders and draft.dialect is Dialect.DOMJUDGE:
        tree.lose(
            "the graders: DOMjudge adds no files to a submission, so contestants must submit "
            "those files too, as the package's own solutions do"
        )
        return
    kept = _by_code(draft.problem)
    for code, grader in kept.items():
        tree.add(f"include/{code}", included_files(draft, grader))
    for grader in (grader for grader in rules.graders if grader not in kept.values()):
        tree.lose(
            f"the grader for {grader.language}: only the package's own solutions have its files"
        )
    if rules.needs_grader and (draft.has_legacy_layout or not allowed_languages(draft.problem)):
        tree.lose("that a solution is refused if its language has no grader")


def allowed_languages(problem: Problem) -> list[str]:
    """The codes of the only languages that solutions may use, or none if there is no such rule."""
    rules, kept = problem.policy.build_rules, _by_code(problem)
    return list(kept) if rules.needs_grader and len(kept) == len(rules.graders) else []


def included_files(draft: Draft, grader: Grader) -> dict[str, bytes]:
    """The grader's files, with a driver if the format would not start it by itself."""
    files = dict(grader.files)
    drivers = drivers_for(files)
    if draft.is_legacy:
        drivers.pop("__main__.py", None)
    if clash := next((name for name in drivers if name in files), None):
        draft.tree.lose(f"the entry point of a grader: the format starts its {clash}")
    return drivers | files


def exported_grader(problem: Problem, code: str) -> Grader | None:
    """The grader that the package has for the language of this code."""
    return _by_code(problem).get(code)


def _by_code(problem: Problem) -> dict[str, Grader]:
    """The graders that carry over. A language's own is preferred to that of a variant."""
    graders = {grader.language: grader for grader in problem.policy.build_rules.graders}
    kept: dict[str, Grader] = {}
    for language in filter(graders.__contains__, _CODES):
        kept.setdefault(_CODES[language], graders[language])
    return kept
