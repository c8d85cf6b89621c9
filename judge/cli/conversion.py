"""What `import` and `export` both end with."""

from pathlib import Path

from judge.cli.invocation import Invocation
from judge.core.diagnostics import note, warning
from judge.core.wording import counted, shown
from judge.formats.conversion.bundle import Bundle
from judge.formats.tree import Tree


def deliver(invocation: Invocation, bundle: Bundle, tree: Tree, target: Path) -> None:
    tree.write(target)
    invocation.emit_all(warning(f"not carried over: {what}") for what in tree.losses)
    invocation.emit(note(f"wrote {shown(target)}, with {counted(len(bundle.tests), 'test')}"))
