"""What solutions expect of each language's runtime: libraries, a deep stack, and fair verdicts."""

import pytest

C_SHARP = """using System; using System.Linq;
class P { static int F(int n) => n == 0 ? 0 : 1 + F(n - 1); static void Main() { %s } }"""
PASCAL = """uses math; var p: pointer;
function f(n: longint): longint; begin if n = 0 then f := 0 else f := 1 + f(n - 1) end;
begin %s end."""

PROGRAMS = {
    ("csharp", "a.cs"): {
        "AC": C_SHARP % "Console.Write(new System.Numerics.BigInteger(new[] {F(3000000)}.Sum()));",
        "MLE": C_SHARP % "Console.Write(new long[2000000000, 100]);",
        "RTE": C_SHARP % 'int.Parse("x");',
        "CE": "class NoMain {}",
    },
    ("ruby", "a.rb"): {
        "AC": "require 'set'\ndef f(n) n == 0 ? 0 : 1 + f(n - 1) end\np Set[f(500_000)].sum * 6",
        "MLE": "'x' * (1 << 60)",
        "RTE": "nil.x",
        "CE": "def (",
    },
    ("php", "a.php"): {
        "AC": """<? function f($n) { return $n ? 1 + f($n - 1) : 0; }
            $count[0]++; $large = str_repeat("1", 150 << 20);
            echo ctype_digit($large) ? f(300000) * 10 : 0;""",
        "MLE": "<?php $s = str_repeat('x', 1 << 60);",
        "RTE": "<?php f();",
        "CE": "<?php (;",
    },
    ("haskell", "a.hs"): {
        "AC": """import qualified Data.Map as M
f :: Int -> Int
f n = if n == 0 then 0 else 1 + f (n - 1)
main = print (sum (M.singleton 'a' (f 3000000)))""",
        "MLE": """import Data.Array.IO
main = (newArray (0, 2^42) 0 :: IO (IOUArray Int Int)) >>= flip readArray 1 >>= print""",
        "CE": "main = 1 +",
    },
    ("pascal", "math.pas"): {
        "AC": PASCAL % "writeln(max(1, f(3000000)))",
        "MLE": PASCAL % "getmem(p, int64(1) shl 60)",
        "RTE": PASCAL % "writeln(1 div f(0))",
        "CE": "begin x end.",
    },
    ("shell", "a.sh"): {
        "AC": """shopt -s extglob
            read -r sum < <(tr ' ' '\\n' | awk '{ s += $1 } END { print s }')
            case $sum in +([0-9])) cat <<< "${sum}000000";; esac""",
        "RTE": "exit 1",
        "CE": "if then",
    },
}


@pytest.mark.parametrize(
    ("language", "name", "verdict", "source"),
    [
        pytest.param(id, name, verdict, source, marks=pytest.mark.needs(id), id=f"{id}-{verdict}")
        for (id, name), sources in PROGRAMS.items()
        for verdict, source in sources.items()
    ],
)
def test_verdict(workspace, language, name, verdict, source):
    outcome = workspace.attempt(name, source, "--time-limit", 20, answer="3000000\n")
    assert (outcome.verdict, outcome.submission["language"]) == (verdict, language), outcome.text


@pytest.mark.needs("cpp23")
@pytest.mark.parametrize(
    ("options", "test"),
    [
        (("--language", "cpp17"), "== 201703"),
        ((), "== 202002"),
        (("--language", "cpp23"), "> 202002"),
    ],
)
def test_cpp_standards(workspace, options, test):
    source = f"static_assert(__cplusplus {test});\nint main() {{}}"
    assert workspace.attempt("a.cpp", source, *options, answer="").verdict == "AC"
