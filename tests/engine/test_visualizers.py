"""Visualizers, and the HTML report that shows their pictures."""

import base64
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support import ROOT

DRAWS = """
    import sys
    print(f'<svg xmlns="http://www.w3.org/2000/svg">{open(sys.argv[2]).read().split()[-1]}</svg>')
"""


def pictures(page):
    return [base64.b64decode(found).decode() for found in re.findall(r'base64,([^"]+)', page)]


def drawn(tmp_path, problem, *texts):
    paths = [tmp_path / name for name in ("input", "output", "answer")]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    svg = subprocess.check_output(
        [sys.executable, ROOT / "problems" / problem / "visualizer.py", *paths]
    )
    return [part.get("class") for part in ElementTree.fromstring(svg).iter()] if svg else None


def test_a_reused_failure_gets_its_picture_of_the_whole_output(workspace):
    files = {"draw.py": DRAWS, "solutions/long.py": "print('4 ' * 100_000, 'end')"}
    workspace.problem("visualizer: draw.py\nsolutions: {long.py: WA}", files).judge("verify")
    (picture,) = pictures(workspace.run("verify", "--html", "-").stdout)
    assert ">end<" in picture


@pytest.mark.parametrize(
    ("source", "complaint"),
    [("1 / 0", "ZeroDivisionError"), ("print('hello')", "no &lt;svg&gt;"), ("(", "not compile")],
)
def test_a_broken_visualizer_changes_no_verdict(workspace, source, complaint):
    workspace.problem("visualizer: draw.py", {"draw.py": source}).write({"a.py": "print(4)"})
    outcome = workspace.judge("submit", "a.py", "-p", "sum", "--html", "report.html")
    assert (outcome.code, outcome.verdict) == (1, "WA")
    assert complaint in (workspace / "report.html").read_text()


@pytest.mark.parametrize(
    ("tiling", "crosses", "bad_cells"),
    [
        ("1 2 3 4 1 2 3 4", 0, 0),
        ("1 1 2 2 3 3 4 4", 1, 0),
        ("1 1 1 1 2 2 3 3", 0, 4),
        ("1 2 <b> 4 1 2 <b> 4", 0, 2),
    ],
)
def test_domino_faults_are_marked(tmp_path, tiling, crosses, bad_cells):
    texts = ("2\n1 1\n2 4\n", f"Impossible!\n{tiling}", "Impossible!\n1 2 3 4\n1 2 3 4\n")
    parts = drawn(tmp_path, "domino-tiling", *texts)
    assert (parts.count("cross"), parts.count("bad")) == (crosses, bad_cells)


def test_pawns_that_attack_are_marked(tmp_path):
    parts = drawn(tmp_path, "pawn-arrangements", "2 2 1 1", "B./.W\n<junk>\n", "WB/..\n")
    assert parts.count("attack") == 1
