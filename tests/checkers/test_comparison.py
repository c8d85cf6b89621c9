"""The built-in comparisons: examples, and properties against plain versions of them."""

import re
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.checkers.comparison import compare
from judge.core.programs import Compare, Comparison
from judge.core.run import Output

TOKENS, LINES, UNORDERED, EXACT, WHITE_DIFF = map(Comparison, Compare)
CLOSE = Comparison(absolute_tolerance=1e-6, relative_tolerance=1e-6)


def outcome(rule, answer, output, *chunk_size):
    return compare(rule, Output(len(answer), answer), Output(len(output), output), *chunk_size)


@pytest.mark.parametrize(
    ("rule", "answer", "output"),
    [
        *(
            (rule, b"3\n", output)
            for rule in (TOKENS, LINES, UNORDERED, CLOSE)
            for output in (b"3\r\n", b"3  \t\n", b"3", b"3\n\n")
        ),
        (TOKENS, b"1 2\n", b"1\n2\n"),
        (TOKENS, b"", b" \n"),
        (UNORDERED, b"a\nb\nb\n", b"b\na\nb"),
        (Comparison(ignore_case=True), b"YES\n", b"yes\n"),
        (CLOSE, b"inf\n", b"inf"),
        (CLOSE, b"0.0\n", b"-0.0"),
        (CLOSE, b"1000000\n", b"1e6"),
        (CLOSE, b"1000000\n", b"1000001"),
        (CLOSE, b"0.1\n", b"0.100001"),
        (CLOSE, b"Case 1.5\n", b"Case 1.5000001"),
        (CLOSE, b"0\n", b"1e-99999999999999999999999"),
    ],
)
def test_accepted(rule, answer, output):
    assert outcome(rule, answer, output).verdict == "AC"


@pytest.mark.parametrize(
    ("rule", "answer", "output", "says"),
    [
        (EXACT, b"3\n", b"3\r\n", r'expected "3\n", got "3\r\n"'),
        (EXACT, b"3\n", b"3 \n", r'got "3 \n" (only the white space differs)'),
        (EXACT, b"3\n", b"3", r'expected "3\n", got "3"'),
        (EXACT, b"3\n", b"3\n\n", "line 2, column 1: expected the end of the output"),
        (LINES, b"1 2\n", b"1\n2\n", 'line 1, column 2: expected "1 2", got "1"'),
        (LINES, b"1\n2\n", b"1\n", 'line 2, column 1: expected "2", got the end of the output'),
        *((r, b"YES\n", b"yes\n", "only the case differs") for r in (TOKENS, LINES, UNORDERED)),
        *((r, b"3\n", b"\xef\xbb\xbf3\n", "byte-order mark") for r in (TOKENS, UNORDERED, EXACT)),
        *((r, b"3\n", b"3\xff\n", "bytes that are not UTF-8") for r in (TOKENS, UNORDERED, LINES)),
        (CLOSE, b"16\n", b"0x10", "not a finite decimal number"),
        (CLOSE, b"16\n", b"1_6", "not a finite decimal number"),
        (CLOSE, b"1.0\n", b"nan", "not a finite decimal number"),
        (CLOSE, b"1.0\n", b"1e999", "not a finite decimal number"),
        (CLOSE, b"inf\n", b"0", 'expected "inf", got "0"'),
        (CLOSE, b"0.1\n", b"0.1000010000000000000001", "absolute error 0.0000010000000000000001"),
        (Comparison(absolute_tolerance=0.5), b"9007199254740992", b"9007199254740993", "error"),
        (TOKENS, b"1.0\n", b"1.00\n", "the same number, written differently"),
        (TOKENS, b"1 2\n3 4\n", b"1 2\n3  5\n", 'line 2, column 4: expected "4", got "5"'),
        (TOKENS, b"1\n" * 200, b"2\n" * 200, "199 later tokens not compared"),
        (TOKENS, b"1 2\n", b"1", 'ends too soon: expected "2" next'),
        (TOKENS, b"1\n", b"1 2", "the output has 2 tokens, the answer 1"),
        (TOKENS, b"1\n", b"", "the output is empty"),
        (LINES, b"1\n", b"", "the output is empty"),
        (UNORDERED, b"a\nb\n", b"a\na\n", 'line 2: "a" is there more often'),
        (UNORDERED, b"a\nb\n", b"a\n", '"b" is missing (the output has 1 line, the answer 2)'),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_rejected(rule, answer, output, says):
    result = outcome(rule, answer, output)
    assert result.verdict == "WA"
    assert says in result.message


@pytest.mark.parametrize("rule", [TOKENS, LINES, EXACT])
def test_one_huge_line_is_explained_briefly(rule):
    line = b"x" * 5_000_000
    message = outcome(rule, line + b"a" + line, line + b"b" + line).message
    assert "line 1, column 5000001" in message
    assert "xaxx" in message
    assert len(message) < 250


def plain_lines(data):
    lines = [line.rstrip() for line in data.split(b"\n")]
    while lines and not lines[-1]:
        lines.pop()
    return lines


PLAIN = {
    Compare.WHITE_DIFF: lambda data: [line.split() for line in data.rstrip().split(b"\n")],
    Compare.TOKENS: bytes.split,
    Compare.LINES: plain_lines,
    Compare.UNORDERED_LINES: lambda data: Counter(plain_lines(data)),
    Compare.EXACT: bytes,
}
BLANKS = [b"", b"", b" ", b"\n", b"\r\n", b"\t ", b" \n", b"\n\n", b"\f"]


@st.composite
def near_pairs(draw):
    """Two texts that mostly differ in white space, where the comparisons part ways."""
    answer = output = b""
    for word in draw(st.lists(st.sampled_from([b"a", b"A", b"bc", b"\xff", b""]), max_size=8)):
        blank = draw(st.sampled_from(BLANKS))
        answer += word + blank
        output += word + draw(st.sampled_from([blank] * 8 + [b" " + blank] * 3 + BLANKS + [b"a"]))
    return answer, output


@pytest.mark.slow
@pytest.mark.parametrize("mode", Compare)
@given(near_pairs() | st.tuples(st.binary(), st.binary()), st.booleans(), st.integers(1, 9))
def test_chunks_make_no_difference(mode, pair, ignore_case, chunk_size):
    answer, output = (PLAIN[mode](data.lower() if ignore_case else data) for data in pair)
    rule = Comparison(mode, ignore_case)
    result = outcome(rule, *pair, chunk_size)
    assert (result.verdict == "AC") == (answer == output)
    assert result == outcome(rule, *pair)
    assert result.message.isprintable()


def plain_is_close(expected, actual, absolute, relative):
    number = rb"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"
    if not all(re.fullmatch(number, t) and abs(float(t)) < 1e309 for t in (expected, actual)):
        return expected == actual
    wanted, got = Fraction(expected.decode()), Fraction(actual.decode())
    return abs(wanted - got) <= max(Fraction(absolute), Fraction(relative) * abs(wanted))


NUMBERS = st.sampled_from(
    b"0 -0.0 1 1. .1 0.1 0.2 0.3 1.1 1.10000000000000001 0.9 11 10 1e1 1e-400 1e308 -1e308 1e999 "
    b"inf nan 1_0 0x1 e - 1e 9007199254740992 9007199254740993".split()
)
TOLERANCES = st.sampled_from(["0", "0.1", "1", "1e-17"])


@given(
    st.lists(st.tuples(NUMBERS, NUMBERS) | NUMBERS.map(lambda n: (n, n)), max_size=3),
    st.sampled_from([b"", b"", b" 1"]),
    TOLERANCES,
    TOLERANCES,
    st.integers(1, 60),
)
def test_tolerance_is_exact(pairs, extra, absolute, relative, chunk_size):
    rule = Comparison(absolute_tolerance=float(absolute), relative_tolerance=float(relative))
    answer, output = b" ".join(a for a, _ in pairs), b" \n".join(b for _, b in pairs) + extra
    expected = not extra and all(plain_is_close(a, b, absolute, relative) for a, b in pairs)
    assert (outcome(rule, answer, output, chunk_size).verdict == "AC") == expected


@given(st.binary(), st.binary())
def test_tolerance_takes_any_bytes(answer, output):
    assert outcome(CLOSE, answer, output).verdict in ("AC", "WA")


@pytest.mark.parametrize(
    ("tolerance", "answer", "output", "says"),
    [
        (1e-30, b"1", b"1.00000000000000000001", "absolute error 1e-20, relative 1e-20"),
        (0.0, b"9007199254740992", b"9007199254740993", "absolute error 1, relative 1.1e-16"),
        (0.0, b"1e-400", b"3e-400", "absolute error 2e-400, relative 2"),
        (1e-6, b"0", b"0.0000010004", "absolute error 1.0004e-06"),
    ],
)
def test_a_tiny_error_is_shown_above_zero_and_above_the_tolerance(tolerance, answer, output, says):
    rule = Comparison(absolute_tolerance=tolerance)
    outcome = compare(rule, Output(len(answer), answer), Output(len(output), output))
    assert outcome.message.endswith(f"({says})")


@given(st.lists(st.sampled_from([b"a", b" ", b"\n", b"\r"])).map(b"".join), st.integers(1, 5))
def test_white_diff_minds_only_line_breaks(answer, chunk_size):
    respaced = answer.replace(b" ", b"\t ").replace(b"\n", b" \r\n  ") + b"\n"
    assert outcome(WHITE_DIFF, answer, respaced, chunk_size).verdict == "AC"
    moved = outcome(WHITE_DIFF, answer + b"b", b"\n" + answer + b"b", chunk_size)
    assert "not the line breaks" in moved.message
