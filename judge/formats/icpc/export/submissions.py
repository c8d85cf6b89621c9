"""A native problem's solutions, in the folders of an ICPC package."""

from typing import Any

from msgspec.structs import replace

from judge.core.authoring import Expectation, Rule, ScoreRange
from judge.core.problem import Problem
from judge.core.verdict import Verdict
from judge.formats.bundle import Bundle
from judge.formats.icpc.submissions import MEANINGS
from judge.formats.tree import Tree, plain_name

_FOLDERS = {("WA",): "wrong_answer", ("TLE",): "time_limit_exceeded", ("RTE",): "run_time_error"}


def add_submissions(
    tree: Tree, bundle: Bundle, folders: dict[str, str], *, legacy: bool, has_partials: bool
) -> None:
    """Adds the problem's solutions to the tree, each in the folder for its expected verdict.

    `folders` has each group's place under data/.
    """
    entries: dict[str, Any] = {}
    for solution in bundle.problem.authoring.solutions:
        program = solution.program
        expectation = _as_exported(solution.expectation, bundle.problem, has_partials)
        if expectation.rules != solution.expectation.rules:
            tree.lose("PARTIAL where it earns no points: it becomes WA")
        folder = _folder(expectation, legacy=legacy, scored=bundle.problem.scoring.is_scored)
        if folder is None:
            tree.lose(f"{program.path.name}: the format cannot expect {expectation.text}")
            continue
        name, files = bundle.files_of(program, plain_name(program.path.name), tree.renamed)
        if any(f"{path}/".startswith(f"submissions/{folder}/{name}/") for path in tree.files):
            tree.lose(f"{program.path.name}: another solution has the same name")
            continue
        tree.add(f"submissions/{folder}", files)
        entry = _demands(expectation, folders)
        staged = bundle.programs.get(program)
        if staged and len(files) > 1 and staged.language.imports == "python":
            entry["entrypoint"] = "main.py"
        if entry and not legacy:
            entries[f"{folder}/{name}"] = entry
        elif entry.keys() - {"entrypoint"}:
            tree.lose("expectations by group and of scores: the legacy format has only folders")
    if entries:
        tree.add_yaml("submissions/submissions.yaml", entries)


def _as_exported(expectation: Expectation, problem: Problem, has_partials: bool) -> Expectation:
    """The expectation, restated in terms that the format has.

    The format takes PARTIAL for AC, so only a score can tell them apart.
    """
    permitted = {verdict for rule in expectation.rules for verdict in rule.permitted}
    if has_partials and permitted == {Verdict.AC}:
        max_score = sum(group.points for group in problem.groups if group.name != "sample")
        return replace(expectation, scores=(ScoreRange(max_score, max_score),))
    if has_partials or Verdict.PARTIAL not in permitted:
        return expectation

    def demoted(verdicts: tuple[Verdict, ...]) -> tuple[Verdict, ...]:
        return tuple(Verdict.WA if verdict is Verdict.PARTIAL else verdict for verdict in verdicts)

    rules = (
        replace(r, permitted=demoted(r.permitted), required=demoted(r.required))
        for r in expectation.rules
    )
    return replace(expectation, rules=tuple(rules))


def _names(verdicts: tuple[Verdict, ...]) -> list[str]:
    return [name for name, meaning in MEANINGS.items() if set(meaning) & set(verdicts)]


def _folder(expectation: Expectation, *, legacy: bool, scored: bool) -> str | None:
    permitted = tuple(verdict for rule in expectation.rules for verdict in rule.permitted)
    failures = tuple(name for name in _names(permitted) if name != "AC")
    if Verdict.CE in permitted:
        return None
    is_partial = Verdict.PARTIAL in permitted or bool(failures) or not expectation.rules
    if legacy and scored and is_partial and any(score.low > 0 for score in expectation.scores):
        return "partially_accepted"
    if not failures and expectation.rules:
        return "accepted"
    if any(rule.required and "AC" not in _names(rule.required) for rule in expectation.rules):
        if failures in _FOLDERS:
            return _FOLDERS[failures]
        if not legacy:
            return "rejected"
        return "time_limit_exceeded" if failures == ("WA", "TLE") else None
    return None if legacy else "other"


def _demands(expectation: Expectation, folders: dict[str, str]) -> dict[str, Any]:
    """A solution's entry in submissions.yaml, with what its folder alone does not say."""

    def demand(rule: Rule) -> dict[str, Any]:
        required = {"required": _names(rule.required)} if rule.required else {}
        return {"permitted": _names(rule.permitted), **required}

    entry: dict[str, Any] = {}
    for rule in expectation.rules:
        if rule.scope:
            entry[folders[rule.scope]] = demand(rule)
        elif len(_names(rule.required)) > 1:
            entry |= demand(rule)
    return entry | ({"score": expectation.scores[0].low} if expectation.scores else {})
