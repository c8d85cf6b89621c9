"""An exported package's statement and editorial."""

import re

from judge.formats.icpc.export.draft import Dialect, Draft
from judge.languages.folders import substituted
from judge.parsing.text import normalised


def add_statements(draft: Draft) -> None:
    problem, tree = draft.problem, draft.tree
    whole, editorial = (
        substituted(normalised(path.read_bytes()), problem.constants) if path else b""
        for path in (problem.files.statement, problem.files.editorial)
    )
    statement = re.sub(rb"\A# .*\n+", b"", whole)  # the format adds the title itself
    name = re.sub(r"[\\{}$&#^_%~]", " ", problem.name).encode()
    text = statement.replace(b"\\end{verbatim}", b"\\end {verbatim}")
    tex = b"\\problemname{%b}\n\n\\begin{verbatim}\n%b\\end{verbatim}\n" % (name, text)
    if draft.has_legacy_layout:
        tree.files["problem_statement/problem.en.tex"] = tex
        if draft.dialect is Dialect.DOMJUDGE and whole:  # it shows only PDF, HTML and plain text
            tree.files["problem_statement/problem.txt"] = whole
        cause = f"{draft.dialect.value} has no Markdown"
        tree.lose(f"the statement's formatting, and the editorial: {cause}")
        return
    tree.files["statement/problem.en.md"] = statement
    if draft.dialect is Dialect.CURRENT:  # BAPCtools fails without it, and problemtools with both
        tree.files["statement/problem.en.tex"] = tex
    if editorial:
        tree.files["solution/solution.en.md"] = editorial
    for picture in problem.files.folder.iterdir():
        if picture.suffix in (".png", ".jpg", ".jpeg", ".svg"):
            tree.files[f"statement/{picture.name}"] = str(picture)
