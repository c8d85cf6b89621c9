import subprocess

import pytest
import typst

from tests.statements.problems import PNG, package

pytestmark = [pytest.mark.slow, pytest.mark.needs("pdftotext")]


def pages_of(path):
    text = subprocess.check_output(["pdftotext", "-layout", path, "-"], text=True)
    return [" ".join(page.split()).replace(" / ", "/") for page in text.split("\f")[:-1]]


def test_a_contests_booklet(workspace):
    spec = """
        name: 'Sum #1 "quoted" \\'
        time_limit: 1.5
        groups: {sample: {}, small: {points: 30}, large: {points: 70, requires: [small]}}
    """
    statement = r"""
        Add #read("/booklet.typ") @a `$ sect $`, ![](a.jpg) and \
        $A \cap B \otimes \bigodot \llbracket x \rrbracket \begin{vmatrix}1&2\end{vmatrix}$.
    """
    tests = {"sample/1": ('1 "#2', "3"), "small/1": ("7 7", "14"), "large/1": ("8 8", "16")}
    files = {"statement.md": statement, "a.jpg": PNG, "editorial.md": "Just add."}
    workspace.problem(spec, files, tests)
    given = typst.compile(b"One #pagebreak() Two", ignore_system_fonts=True)
    package(workspace, {"statement/problem.en.pdf": given})
    contest = "judge: 1\nname: Winter Round\nproblems: [sum, pack]\n"
    workspace.write({"contest.yaml": contest + "start: 2027-01-10T09:00:00Z\nduration: 3h\n"})

    outcome = workspace.judge("pdf", "--contest", "contest.yaml", "-o", "out/a.pdf", "--strict")
    assert outcome.code == 0, outcome.text
    cover, first, second, third = pages_of(workspace / "out/a.pdf")
    assert cover.startswith("Winter Round 2027-01-10")
    assert cover.replace(" ", "").endswith("1.5s256MiB2BSum&More3s2GiB3")
    assert 'Problem A: Sum #1 "quoted" \\ Time limit: 1.5 s Memory limit: 256 MiB' in first
    assert 'Add #read("/booklet.typ") @a $ sect $' in first
    assert 'small 30 1 large 70 1 small Sample Input Output 1 "#2 3 2/4' in first
    assert (second, third) == ("One 3/4", "Two 4/4")

    outcome = workspace.judge("pdf", "--editorial", "-o", "out/a.pdf")
    assert outcome.warnings == "pack is left out, because it has no editorial"
    cover, only = pages_of(workspace / "out/a.pdf")
    assert only.endswith('Problem B: Sum #1 "quoted" \\ Just add. 2/2')


def test_a_language_is_chosen_and_what_is_not_printed_is_a_warning(workspace):
    swedish = "\\problemname{Summa}\nTvå \U0001b170\U00018b00 \\unheardof $\\nosuch$"
    files = {
        "statement/problem.en.md": "Café.".encode("cp1252"),
        "statement/problem.sv.tex": swedish + r" \includegraphics{gone}",
        "data/sample/2.interaction": "<fråga\n>svar\n",
    }
    package(workspace, files)
    outcome = workspace.judge("pdf", "pack", "--language", "sv", "-o", "a.pdf")
    assert outcome.code == 0
    for part in ("no font has these", "\\unheardof", "nosuch", 'the picture "gone"'):
        assert part in outcome.warnings
    (page,) = pages_of(workspace / "a.pdf")
    assert page.startswith("Summa Tidsgräns: 3 s")
    assert "Exempel 1 Indata Utdata 1 2 3 Exempel 2 Läs Skriv fråga svar" in page
    warnings = workspace.judge("pdf", "--language", "de", "-o", "a.pdf").warnings
    assert "only in en and sv" in warnings
    assert "save the file as UTF-8" in warnings


def test_a_refusal_leaves_the_old_file(workspace):
    workspace.problem(files={"statement.tex": "\\begin{itemize}", "editorial.pdf": "%PDF"})
    workspace.write({"a.pdf": "old"})
    for arguments, cause in (
        (["-o", "a.pdf"], "this cannot be converted"),
        (["sum", "other", "-o", "a.pdf"], "there is no problem `other`"),
        (["-o", "problems/sum/statement.tex"], "not the name of a PDF"),
        (["-o", "problems/sum/editorial.pdf"], "one of sum's own files"),
        (["--editorial", "-o", "a.pdf"], "this cannot be converted"),
    ):
        outcome = workspace.judge("pdf", *arguments)
        assert (outcome.code, cause in outcome.errors) == (2, True), outcome.text
    assert (workspace / "a.pdf").read_text() == "old"
