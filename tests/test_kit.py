import io
import re
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge import kit
from tests.support import ROOT


def read(data, steps, strict=False, name="output"):
    """What the steps return, or the exit code and message with which they stop."""
    reader = kit.Reader(io.BytesIO(data), name, strict)
    try:
        return steps(reader)
    except kit._Verdict as verdict:
        return verdict.code, str(verdict)


def test_typed_reads():
    def steps(r):
        return [
            r.int(),
            r.float(),
            r.peek(),
            r.token(),
            r.ints(3),
            r.choice(["a"]),
            r.line(),
            r.line(),
        ]

    data = b"-5  1e2\r\nword 1 2\n\n3 a the  rest\n next \n"
    assert read(data, steps) == [-5, 100.0, "word", "word", [1, 2, 3], "a", "the  rest", " next "]


@pytest.mark.parametrize(
    ("data", "steps", "says"),
    [
        (
            b"1\n 22 7",
            lambda r: r.ints(3, 1, 9, "a[{}]"),
            "a[2] is 22, outside 1..9 (output line 2, column 2)",
        ),
        (b"5", lambda r: r.int(high=4), "above 4"),
        (b"", lambda r: r.int(name="n"), "the output ends too soon, without n"),
        (b"1 2", lambda r: (r.int(), r.end()), 'expected the end of the output, found "2"'),
        (b"1 2", lambda r: (r.int(), r.end_line()), "expected the end of the line"),
        (b"maybe", lambda r: r.choice(["YES", "NO"]), "not one of YES, NO"),
        (b"\xff", lambda r: r.token(), "not UTF-8"),
        (b"9" * 5000, lambda r: r.int(), "more than 4300 digits"),
        *(
            (t, lambda r: r.int(), "an integer")
            for t in (b"+1", b"01", b"-0", b"1_0", b"1.0", b"-")
        ),
        *((t, lambda r: r.float(), "finite") for t in (b"nan", b"inf", b"1e999", b"0x1", b"1_0")),
    ],
)
def test_a_bad_output_is_wrong(data, steps, says):
    code, message = read(data, steps)
    assert code == 1
    assert says in message


def test_a_bad_answer_is_the_jurys_fault():
    assert read(b"x", lambda r: r.int(), name="answer")[0] == 3


def two_lines(reader):
    values = [reader.int(), reader.int()]
    reader.end_line()
    values += reader.ints(2)
    reader.end_line()
    reader.end()
    return values


SOUP = st.lists(st.sampled_from([b"0", b"1", b"-", b" ", b" ", b"\n", b"\r", b"\t", b"+", b"_"]))
INTEGER = rb"(0|-?[1-9][0-9]*)"


@given(st.integers(0, 9), st.integers(0, 1), SOUP.map(lambda parts: b"".join(parts[:2])))
def test_a_validator_accepts_only_the_exact_layout(place, cut, insert):
    data = b"1 0\n-1 10\n"
    data = data[:place] + insert + data[place + cut :]
    is_valid = re.fullmatch(rb"%b %b\n%b %b\n" % ((INTEGER,) * 4), data)
    assert isinstance(read(data, two_lines, strict=True), list) == bool(is_valid)


ROWS = st.lists(st.sampled_from([b"1", b"7", b"10", b"0", b"101", b" ", b" ", b" ", b"\n"]))


@given((SOUP | ROWS).map(b"".join), st.integers(0, 4), st.integers(-1, 2), st.booleans())
def test_reading_a_row_is_reading_each_number(data, count, low, strict):
    for text in (data, b" ".join(data.split()[:count]) + b"\n"):
        one_by_one = read(text, lambda r: [r.int(low, 100) for _ in range(count)], strict)
        assert read(text, lambda r: r.ints(count, low, 100), strict) == one_by_one


READS = ["int", "float", "token", "peek", "line", "end_line", "at_end", "end"]


@given(st.binary() | SOUP.map(b"".join), st.lists(st.sampled_from(READS)), st.booleans())
def test_any_bytes_give_values_or_a_rejection(data, reads, strict):
    result = read(data, lambda r: [getattr(r, name)() for name in reads], strict)
    assert isinstance(result, list) or result[0] == 1


def test_the_random_sequence_never_changes():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]  # SplitMix64
    assert kit.Random(1234567).ints(3, 0, 2**64 - 1) == published
    random = kit.Random("--seed 1")
    cards = list(range(5))
    random.shuffle(cards)
    drawn = [cards, random.ints(3, 1, 6), random.int(0, 10**30), random.sample(range(10**9), 2)]
    drawn += [random.choice("abc"), random.float(), random.chance(0.5)]
    assert drawn == [
        [1, 2, 4, 3, 0],
        [5, 4, 5],
        895426153088696438588905464822,
        [338734086, 182175126],
        "b",
        0.4582009095653248,
        False,
    ]


def test_shuffles_are_uniform():
    random = kit.Random(1)
    seen = Counter(tuple(random.sample("abc", 3)) for _ in range(6000))
    assert len(seen) == 6
    assert all(900 < count < 1100 for count in seen.values())


def test_options(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["gen.py", "--n", "5", "--p=0.5", "--tree"])
    asked = [("--n", 1), ("--p", 0.0), ("--tree", False), ("--other", "x")]
    assert [kit.option(*question) for question in asked] == [5, 0.5, True, "x"]


def python(*args):
    command = [sys.executable, "-S", *args]
    return subprocess.run(command, cwd=ROOT, input="", capture_output=True, text=True)


def test_importing_it_imports_next_to_nothing():
    code = (
        "import sys; b = set(sys.modules); import judge.kit; print(*sorted(set(sys.modules) - b))"
    )
    assert python("-c", code).stdout.split() == ["__future__", "judge", "judge.kit"]


def test_a_crash_is_no_verdict_even_outside_the_judge():
    assert python("-c", "from judge import kit; kit.validate(lambda test: 1 / 0)").returncode == 3
