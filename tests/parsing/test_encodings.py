"""Files as people save them, in places as people name them."""

import io
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.parsing.text import normalised_chunks
from tests.support import Workspace

WAYS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_whole_problem_saved_another_way(workspace, way):
    strict = "import sys\nassert sys.stdin.buffer.read() == b'1 2\\n'\nprint(3)\n"
    workspace.problem("checker: exact\nreference: sum.py\n", {"solutions/strict.py": strict})
    assert workspace.judge("lock").code == 0
    files = [path for path in workspace.root.rglob("*") if path.is_file()]
    saved = {path: WAYS[way](path.read_text()) for path in files}
    workspace.write(saved)

    assert workspace.judge("verify", "--strict", "--fresh").code == 0
    assert "unchanged" in workspace.judge("lock").text
    assert {path: path.read_bytes() for path in files} == saved


@given(
    st.text("ab\r\né"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.integers(1, 5),
)
def test_normalising_in_chunks(text, encoding, size):
    plain = io.StringIO(text, newline=None).read()
    plain += "\n" if plain and not plain.endswith("\n") else ""
    assert b"".join(normalised_chunks(io.BytesIO(text.encode(encoding)), size)) == plain.encode()


def test_a_large_test_is_normalised_too(workspace):
    source = "import sys; print(sys.stdin.buffer.read().count(b'\\r') + 3)"
    assert workspace.attempt("a.py", source, given=b"1\n" * 500_000 + b"1\r\n").verdict == "AC"


def test_raw_tests_stay_as_they_are(workspace):
    source = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())"
    workspace.problem("raw_tests: true\nchecker: exact", {"solutions/sum.py": source})
    workspace.write({f"testdata/sum/sample/1.{end}": b"\xff\xfe\r" for end in ("in", "ans")})
    assert workspace.judge("verify").verdict == "AC"
    workspace.edit("problems/sum/problem.yaml", "true", "false")
    assert "byte-order mark" in workspace.judge("verify").errors


@pytest.mark.needs("cpp", "java")
@pytest.mark.parametrize("locale", ["de_DE.UTF-8", "de_DE.ISO-8859-1", "C"])
def test_odd_names_and_locales(tmp_path, workspace, locale):
    odd = Workspace(tmp_path / "my problems/Σ (1)", workspace.sandbox)
    java = """
        package a.b;
        // public class Decoy {}
        class Helper { static String s = "public class Other {"; }
        public class Solution {
            static class Inner { public static void main(String[] args) {} }
            public static void main(String[] args) { System.out.printf("%.1f é%n", 1.5); }
        }
    """
    files = {
        "solutions/a b.cpp": '#include <cstdio>\nint main() { printf("%.1f é", 1.5); }',
        "solutions/wa-1.java": java,
        "solutions/sum.py": "print(1.5, 'é')",
        "solutions/-{source} $(x).py": "print(1.5, 'é')",
    }
    outcome = odd.problem("", files, {"sample/é 1": ("", "1.5 é")}).judge(
        "verify", env={"LC_ALL": locale}
    )
    assert [s["verdict"] for s in outcome.report["submissions"]] == ["AC"] * 4


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8(workspace):
    name = os.fsdecode(b"sample/caf\xe9")
    outcome = workspace.problem(tests={name: ("1 2", "3")}).judge("verify")
    assert outcome.verdicts == {"sample/caf\\xe9": "AC"}
    assert "rename" in workspace.judge("lock").errors


def test_a_test_that_is_no_regular_file(workspace):
    os.mkfifo(workspace.problem("reference: sum.py") / "testdata/sum/sample/2.in")
    assert "not a regular file" in workspace.judge("verify").errors
