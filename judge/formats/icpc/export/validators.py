"""An exported package's input validators, and its output validator."""

from judge.core.diagnostics import BadInput
from judge.formats.icpc.export.adapting import Adapter
from judge.formats.icpc.export.arguments import output_arguments
from judge.formats.icpc.export.draft import Dialect, Draft

_FOLDERS = {Dialect.CURRENT: "output_validator", Dialect.PROBLEMTOOLS: "output_validator/adapter"}


def add_validators(draft: Draft) -> None:
    for number, validator in enumerate(draft.problem.authoring.validators, 1):
        adapter = Adapter()
        adapter.add("validator", validator, draft.bundle.programs[validator.program])
        draft.tree.add(f"input_validators/validator{number}", adapter.files())
    if not draft.default_comparison:
        folder = _FOLDERS.get(draft.dialect, "output_validators/adapter")
        draft.tree.add(folder, _output_validator(draft).files())


def _output_validator(draft: Draft) -> Adapter:
    adapter, programs = Adapter(), draft.bundle.programs
    interactor, checking = draft.problem.task.interactor, draft.problem.checking
    if interactor:
        if interactor.protocol not in ("testlib", "icpc"):
            cause = "in this format, an interactor talks only through standard input and output"
            raise BadInput(cause, "rewrite it in the testlib protocol", interactor.program.path)
        adapter.add("interactor", interactor, programs[interactor.program])
    for checker in checking.checkers:
        adapter.add("checker", checker, programs[checker.program])
    if checking.comparison and not checking.checkers:
        adapter.add_comparison(checking.comparison)
        if checking.comparison.has_tolerance or checking.comparison.exact_space:
            draft.tree.lose("the tolerance and exact_space of a comparison that needs a program")
    if draft.dialect is Dialect.DOMJUDGE:
        # DOMjudge leaves a test without a score out of its group's minimum.
        adapter.plan["scores_rejections"] = draft.validator_scores
        if interactor:
            adapter.plan["arguments"] = _arguments_by_input(draft)
    return adapter


def _arguments_by_input(draft: Draft) -> dict[str, list[str]]:
    """Each test's arguments by the hash of its input, because DOMjudge gives an interactor none."""
    by_input: dict[str, list[str]] = {}
    for group, folder in draft.places:
        scored = None if folder == "sample" else group
        args = output_arguments(draft, draft.problem.settings_of(group), scored)
        for name in group.tests:
            digest = draft.bundle.tests[name][0].digest
            if by_input.get(digest, args) != args:
                draft.tree.lose(
                    f"the different scores or arguments of groups that have the input of {name}: "
                    "DOMjudge does not tell an interactor the group, so the last one's apply"
                )
            by_input[digest] = args
    return by_input if any(by_input.values()) else {}
