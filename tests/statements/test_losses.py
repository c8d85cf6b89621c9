"""Text that pandoc alone would lose is kept, and what is still lost is a warning."""

import re
import subprocess
from datetime import date
from html import unescape

import pytest

from judge.core.documents import Document, Syntax
from judge.statements.exporting import to_latex
from judge.statements.html import is_right_to_left, losses_on_page
from judge.statements.losses import hidden_documents
from judge.statements.source import documents
from tests.statements.problems import load, package, to_html

MARKDOWN = {
    "GO <city>, ADD <a> <b>, vector<int>": "GO <city>, ADD <a> <b>, vector<int>",
    "i<j and x>y, a<b and c>d, <b>bold</b>": "i<j and x>y, a<b and c>d, *bold*",
    "p<q r=5>3, <font color='red'>unclosed": "p<q r=5>3, unclosed",
    "2*3*4, (a+b)*c*(d), *i*th, *two words*": "2*3*4, (a+b)*c*(d), ith, two words",
    f"Long <!-- {'unseen ' * 1500} -->": "Long",
    "<p> <q> are numbers <!-- unseen -->": "<p> <q> are numbers",
    '<button onclick="a()">Go</button><svg><path d="M0"/></svg>': "Go",
    r"$\gdef\twice#1{2#1}$Take $\twice x$": "Take 2x",
    "<div>set<int> for $a<b$</div>": "set<int> for a<b",
    r"\(a \le 9\), $$$b \le 8$$$, $$$$$$c$$$$$$, \[d=1\]": "a≤9, b≤8, c, d=1",
    r"a\[i\], \[1, 2\], \(see above\)": "a[i], [1, 2], (see above)",
    r"    \(a\) $$$b$$$ <c> **注。**文": r"\(a\) $$$b$$$ <c> **注。**文",
    "**注意。**这里、これは**「重要」**です": "*注意。*这里、これは*「重要」*です",
    r"$\\{0\\}$ and $x\_{i}$": "{0} and xi",
    "3. [link](http://example.org/path 'title') &amp; `<i>`": "link & <i>",
    "<p><q>": "<p><q>",
    "<p>\n<table> <row> <col>": "<p> <table> <row> <col>",
    "<p>Left open": "Left open",
    r"""'*' or '*', "\" or "/", x**2 + y**2""": r"""'*' or '*', "\" or "/", x**2 + y**2""",
    r"<var>\{a_{i}\} \leq b_{j}</var>": "{ai}≤bj",
    "<pre><var>N</var>\n<var>A_1</var></pre>": "N A1",
    r"$a % b$ $\text{if $n$}$ ${\rm a_{i}}$ $\{$ $$$5$$$$, $$$6$$$": "a%b if n ai { 5$, 6",
    r"\begin{align} a &= 1 \\ b &= 2 \end{align}": "a=1b=2",
    "<style> <!-- never closed": "<style> <!-- never closed",
}
LATEX = {
    r"\begin{itemize}\item[PUSH $x$] adds \item takes\end{itemize}": "PUSH x adds • takes",
    r"\begin{enumerate}\item[First] a \item b\end{enumerate}": "First a 1. b",
    r"\begin{description}\item[POP] a \item b\end{description}": "POP a • b",
    r"\begin{enumerate}[label=(\roman*)]\item a \item b\end{enumerate}": "(i) a (ii) b",
    r"\begin{itemize} Before \item after\end{itemize}": "Before • after",
    "\\begin{alltt}\n1   2 % 3\n\\end{alltt}": "1   2 % 3",
    "\\begin{alltt}\n1   \\textit{n  m}\n\\end{alltt}": "1   n  m",
    r"\noindent{Kept} \fbox{boxed}\quad too \pause (here) $$$a$$$": "Kept boxed too (here) a",
    r"\newcommand{\todo}[1]{}Na\"{i}ve \todo{unseen} \cite{}% comment": "Naïve",
    r"\newenvironment{narrow}[1]{\hspace{#1}}{}\begin{narrow}{5cm}\No 5\end{narrow}": "№5",
    r"\url{http://example.org/a%20b} $x \tag{7}$": "http://example.org/a%20b x(7)",
    r"\begin{tabular}{ll}\hline [1,2] & a\\ \midrule [3,4] & b\end{tabular}": "[1,2] a [3,4] b",
    r"A\par [b] \newpage [c]": "A [b] [c]",
    r"set<set<int>>, 1<<n, <<quoted>>": "set<set<int>>, 1<<n, «quoted»",
    r"\lstinline{a%b} \lstinline[language=C]|c%d|": "a%b c%d",
    r"\section{\verb#1#\quad a}\fbox{\verb|{'%'|}": "1 a {'%'",
    "\\begin{lstlisting}[caption={A, b}]\nc\n\\end{lstlisting}": "A, b\nc",
    "$a % comment\n+ b$": "a+b",
    r"P\aa{} \AA s, Fu\ss, \textbf{O}f": "På Ås, Fuß, *O*f",
}
CMS = {
    r"\createsection{\Rules}{House rules} \Rules Be fair.": "House rules Be fair.",
    r"\createsectionwithdescr{\Day}{Day} \Day{two} \Implementation": "Day two Implementation",
    r"\OISubtask{10}{1}{Few} \subtask All": "*Subtask 1 (Points: 10)* Few *Subtask 2*: All",
    r"End. \begin{solution} Secret. \end{solution}": "End.",
}


def problem_with(workspace, name, text, files=None):
    problem = load(workspace.problem(files={name: text.encode(), **(files or {})}) / "problems/sum")
    return problem, documents(problem, "statement")[0]


def text_of(markup):
    """The text, with asterisks around what is bold. Only blanks that a browser keeps are kept."""
    text = re.sub("<[^>]*>", "", re.sub("</?strong>", "*", markup))
    text = text if "<pre>" in markup else re.sub("[ \n]+", " ", text)
    return unescape(text).replace("\xa0", " ").strip()


@pytest.mark.parametrize(("ending", "table"), [("md", MARKDOWN), ("tex", LATEX), ("tex", CMS)])
def test_the_page_keeps_the_text_and_has_no_warning(workspace, ending, table):
    problem, document = problem_with(workspace, f"statement.{ending}", "\n\nNEXT\n\n".join(table))
    parts = to_html(problem, document, "/").split("<p>NEXT</p>")
    assert list(map(text_of, parts)) == list(table.values())
    assert losses_on_page(problem, document) == ()
    assert not is_right_to_left(problem, document)


def test_library_checkers_escapes_and_formulas_in_code(workspace):
    problem, _ = problem_with(workspace, "statement.md", r"`0 $k\_i$` $\[a\] \text{b\_c}$")
    page = to_html(problem, Document(problem.files.statement, Syntax.LIBRARY_CHECKER), "/")
    assert "<msub><mi>k</mi><mi>i</mi></msub>" in page
    assert text_of(page) == "0 ki [a]b_c"


def test_today_is_not_the_date_in_the_sandbox(workspace):
    before = str(date.today())
    page = to_html(*problem_with(workspace, "statement.tex", r"\today"), "/")
    assert before <= text_of(page) <= str(date.today())


def test_a_listing_shows_the_chosen_lines_of_a_file_in_the_problem(workspace):
    text = r"""
        \verbatiminput{a b.c} \lstinputlisting[firstline=2, lastline=2]{a b.c}
        \inputminted[firstline=3]{c}{a b.c} \verb|\verbatiminput{a b.c}|
        \begin{alltt}\input{sample.in}\end{alltt}
        \VerbatimInput[linerange={1-1}]{a b.c} \verbatiminput{../../outside.c}
    """
    workspace.write({"outside.c": "secret"})
    files = {"a b.c": "\ufeffx  % y\r\n\\input{statement}\r\nz\r\n".encode(), "sample.in": "1  2\n"}
    problem, document = problem_with(workspace, "statement.tex", text, files)
    assert re.findall("<code>([^<]+)", to_html(problem, document, "/")) == [
        "x  % y\n\\input{statement}\nz",
        r"\input{statement}",
        "z",
        r"\verbatiminput{a b.c}",
        "1  2",
    ]
    assert r"\VerbatimInput and \verbatiminput" in losses_on_page(problem, document)[0].message


@pytest.mark.parametrize(
    ("ending", "text", "named"),
    [
        ("md", "f[0](x+1)", '"x+1"'),
        ("md", "[0]: gone", "gone"),
        ("tex", r"\relax [gone]", "gone"),
        ("tex", r"\def\fruit{banana 100}\fruit\date{an 1}", '"an 1"'),
        ("tex", r"$\nosuch$", "shown as LaTeX"),
    ],
)
def test_what_the_page_cannot_show_is_a_warning(workspace, ending, text, named):
    (loss,) = losses_on_page(*problem_with(workspace, f"statement.{ending}", text))
    assert named in loss.message


def test_lost_words_are_named_with_their_file_and_line(workspace):
    text = "The cat.\n\\input{part}\nThe dog.\n\\author{The lost\nname}"
    problem, document = problem_with(
        workspace, "statement.tex", text, {"part.tex": "\n\n\\date{gone 42}\n"}
    )
    found = [
        (one.file.rpartition("/")[2], one.line, one.message)
        for one in losses_on_page(problem, document)
    ]
    assert found == [
        ("part.tex", 3, 'left out: the text "gone 42"'),
        ("statement.tex", 4, 'left out: the text "The lost name"'),
    ]


@pytest.mark.needs("pdftotext")
def test_print_and_latex_keep_spaces_and_name_what_they_lose(workspace):
    text = "שלום עולם שלום עולם $7 \\;\\; 8 \\hspace{5mm} 9$ `a-b;`\n\n|a|\n|-|\n|`#if`|extra|\n"
    text += "\n```c++\nf\n```\n"
    problem, document = problem_with(workspace, "statement.md", text)
    outcome = workspace.judge("pdf", "-o", "a.pdf")
    assert 'left out: the text "extra"' in outcome.warnings
    boxes = subprocess.check_output(["pdftotext", "-bbox", workspace / "a.pdf", "-"], text=True)
    left = {word: float(x) for x, word in re.findall(r'xMin="([\d.]+)"[^>]*>([^<]+)<', boxes)}
    assert 300 < left["a-b;"] < left["7"] < left["8"] < left["9"]
    assert "+" not in "".join(left)
    assert is_right_to_left(problem, document)
    assert any('"extra"' in loss for loss in to_latex(problem, document).losses)


@pytest.mark.needs("pdftotext")
def test_print_takes_no_text_for_typsts_own_markup(workspace):
    text = r"""
        \begin{tabular}{l} + x \\ - y \\ = z \end{tabular}

        ``\textbf{a}.in'' $1 \& 2 \mathbin{\&} 3 \mathrm{} \mathtt{\{} \text{sect()}$
    """
    problem_with(workspace, "statement.tex", text)
    assert workspace.judge("pdf", "-o", "a.pdf", "--strict").code == 0
    printed = subprocess.check_output(["pdftotext", "-raw", workspace / "a.pdf", "-"], text=True)
    assert "+x-y=z“a.in”1&2&3{sect()" in "".join(printed.split())


def test_a_hidden_statement_is_a_warning_unless_it_was_made_from_the_first(workspace):
    text = (
        "# Sum\n\n- Add <two> $n \\le 5$\n\n| a | b |\n|--|--|\n| c | [d](http://example.org) |\n"
    )
    problem, document = problem_with(workspace, "statement.md", text)
    files = {
        "statement/problem.en.md": text,
        "statement/problem.en.tex": to_latex(problem, document).text.encode(),
        "statement/problem.en.pdf": "%PDF",
        "statement/problem.sv.tex": "Addera.",
    }
    assert not list(hidden_documents(load(package(workspace, files)), "statement"))
    files["statement/problem.en.tex"] += b" Or 6."
    (hidden,) = hidden_documents(load(package(workspace, files)), "statement")
    assert hidden.file.endswith("problem.en.tex")
    assert "problem.en.md comes first" in hidden.message
