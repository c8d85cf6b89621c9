"""A native problem as an ICPC package, in one of the dialects that other tools read."""

from judge.core.tasks import named_files
from judge.formats.bundle import Bundle
from judge.formats.documents import attachments
from judge.formats.icpc.export.data import add_jury_tests, add_tests
from judge.formats.icpc.export.draft import Dialect, Draft
from judge.formats.icpc.export.graders import add_graders
from judge.formats.icpc.export.spec import add_spec
from judge.formats.icpc.export.statements import add_statements
from judge.formats.icpc.export.submissions import add_submissions
from judge.formats.icpc.export.validators import add_validators
from judge.formats.tree import Tree


def to_icpc(bundle: Bundle, dialect: Dialect) -> Tree:
    draft = Draft(bundle, dialect)
    add_spec(draft)
    add_statements(draft)
    draft.tree.files |= attachments(draft.problem.files, "attachments/")
    add_validators(draft)
    add_tests(draft)
    add_jury_tests(draft)
    add_graders(draft)
    add_submissions(draft)
    _note_losses(draft)
    return draft.tree


def _note_losses(draft: Draft) -> None:
    """Records the features that no variant of the format has."""
    problem = draft.problem
    if problem.authoring.visualizer:
        draft.tree.lose("the visualizer")
    if files := " and ".join(filter(None, named_files(problem.task))):
        draft.tree.lose(
            f"the named files: the format has only standard input and output, so change the "
            f"statement and the package's solutions not to use {files}"
        )
    if macro := problem.policy.build_rules.macro:
        draft.tree.lose(f"the macro {macro}: other judges do not define it")
    if problem.constants:
        draft.tree.lose("the uses of constants: their values are written into the files")
    if problem.time_multipliers:
        draft.tree.lose("time_multipliers: the format has one time limit for all languages")
    if any(case.generation for case in problem.tests.values()):
        draft.tree.lose("the generators and the lock: the tests that they made are stored instead")
