"""Checkers, interactors, validators and generators in a few lines. See docs/checkers.md.

This file stands alone. It needs only the standard library of Python 3.8 or later, and imports
next to nothing, because a checker starts once for every test. It speaks the testlib protocol.
"""

from __future__ import annotations

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, MutableSequence, Sequence
    from typing import Any, BinaryIO, NoReturn, TypeVar

    T = TypeVar("T")
    Int = builtins.int  # the classes below have methods of these names
    Float = builtins.float

__all__ = [
    "Random",
    "Reader",
    "check",
    "fail",
    "interact",
    "kept",
    "next_pass",
    "option",
    "partial",
    "reject",
    "send",
    "validate",
]

_OK, _WRONG, _FAIL, _POINTS = 0, 1, 3, 7
_KEPT = "kept.txt"
_LONGEST_NUMBER = 4300  # the most digits that Python converts


class _Verdict(BaseException):
    """Not an Exception, so that a checker's own `except Exception` does not swallow it."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class _NextPass(BaseException):
    """Its arguments are the next input, and what to keep."""


def reject(message: str) -> NoReturn:
    """The output is wrong or, in a validator, the input is not valid."""
    raise _Verdict(_WRONG, message)


def fail(message: str) -> NoReturn:
    """The jury is wrong: the test, its answer or the checker."""
    raise _Verdict(_FAIL, message)


def partial(fraction: float, message: str = "") -> NoReturn:
    """The output earns this share, from 0 to 1, of the test's score."""
    raise _Verdict(_POINTS, f"points {float(fraction)!r} {message}")


def check(checker: Callable[[Reader, Reader, Reader], object]) -> NoReturn:
    """Calls `checker(test, output, answer)`, and exits. The output is accepted if that returns
    having read all of it."""

    def run() -> None:
        if len(sys.argv) < 4:
            fail(f"usage: {sys.argv[0]} INPUT OUTPUT ANSWER")
        paths = sys.argv
        with open(paths[1], "rb") as test, open(paths[2], "rb") as out, open(paths[3], "rb") as ans:
            output = Reader(out, "output")
            _judge(lambda: checker(Reader(test, "input"), output, Reader(ans, "answer")), output)

    _exit_after(run)


def interact(interactor: Callable[[Reader, Reader], object]) -> NoReturn:
    """Calls `interactor(test, solution)`, and exits. It talks to the solution with `send`. The
    solution is accepted if that returns, and it then says no more."""

    def run() -> None:
        if len(sys.argv) < 2:
            fail(f"usage: {sys.argv[0]} INPUT")
        with open(sys.argv[1], "rb") as test:
            solution = Reader(sys.stdin.buffer, "output")
            _judge(lambda: talk(Reader(test, "input"), solution), solution)

    def talk(test: Reader, solution: Reader) -> object:
        try:
            returned = interactor(test, solution)
        except (_NextPass, _Verdict) as end:
            if isinstance(end, _NextPass) or end.code == _POINTS:
                _hang_up()
            raise
        _hang_up()
        return returned

    _exit_after(run)


def _hang_up() -> None:
    """A solution may be reading until the end of its input, while the kit waits for it to end."""
    import os

    sys.stdout.flush()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def send(*words: object) -> None:
    """Sends one line to the solution, at once."""
    print(*words, flush=True)


def next_pass(text: str, keep: str = "") -> NoReturn:
    """The output is right so far. The solution is run again, with this text as its input; in an
    interactive problem, as the interactor's. In that pass, `kept` gives what is in `keep`."""
    raise _NextPass(text if text.endswith("\n") else text + "\n", keep)


def kept() -> str | None:
    """What the pass before this one kept, or None in the first pass."""
    try:
        with open(_KEPT, encoding="utf-8") as file:
            return file.read()
    except FileNotFoundError:
        return None


def validate(validator: Callable[[Reader], object]) -> NoReturn:
    """Calls `validator(test)` on standard input, and exits. The reader is strict: tokens are
    parted by single spaces, `end_line` must end each line, and nothing may be left over."""
    test = Reader(sys.stdin.buffer, "input", strict=True)
    _exit_after(lambda: _judge(lambda: validator(test), test))


def _judge(program: Callable[[], object], judged: Reader) -> None:
    try:
        returned = program()
    except _NextPass as request:
        judged.end()
        for name, text in zip(("nextpass.in", _KEPT), request.args):
            with open(name, "w", encoding="utf-8") as file:
                file.write(text)
        return
    except _Verdict as verdict:
        if verdict.code == _POINTS:
            judged.end()
        raise
    if returned is not None:
        fail(f"the jury's function returned {returned!r}; to reject, call kit.reject")
    judged.end()


def _exit_after(program: Callable[[], None]) -> NoReturn:
    try:
        program()
    except _Verdict as verdict:
        print(verdict, file=sys.stderr)
        sys.exit(verdict.code)
    except Exception:
        if "judge_guard" not in sys.modules:  # on its own, Python would exit 1: "wrong answer"
            sys.excepthook(*sys.exc_info())
            sys.exit(_FAIL)
        raise
    sys.exit(_OK)


def option(name: str, default: T) -> T:
    """The value after `name` on the command line, of the type of `default`. If that is a bool,
    whether `name` is there at all."""
    convert: Callable[[Any], T] = type(default)
    args = sys.argv[1:]
    if type(default) is bool:
        return convert(name in args)
    value = default
    for index, word in enumerate(args, 1):
        if word == name:
            if index == len(args):
                raise ValueError(f"{name} needs a value")
            value = convert(args[index])
        elif word.startswith(f"{name}="):
            value = convert(word[len(name) + 1 :])
    return value


class Reader:
    """Typed reads of one file. A read that fails says where, and blames the file's author: the
    solution for the output, and the jury for the input and the answer."""

    def __init__(self, stream: BinaryIO, name: str, strict: bool = False) -> None:
        self.context = ""
        """Put before every message, such as "case 3"."""
        self._stream = stream
        self._name = name
        self._strict = strict
        self._line = b""
        self._line_number = 0
        self._tokens: list[bytes] = []
        self._next = 0
        self._line_is_open = False
        self._plain: bool | None = None

    def reject(self, message: str) -> NoReturn:
        """Ends with the verdict that a fault in this file calls for."""
        message = f"{self.context}: {message}" if self.context else message
        if self._name == "output" or self._strict:
            reject(message)
        fail(f"the {self._name} is bad: {message}")

    def token(self, name: str = "a token") -> str:
        try:
            return self._take(name).decode()
        except UnicodeDecodeError:
            self._bad(f"{name} is not UTF-8: {self._last()}")

    def peek(self) -> str | None:
        """The next token, which stays unread, or None if there is none."""
        return self._tokens[self._next].decode(errors="replace") if self._has_token() else None

    def choice(self, options: Sequence[str], name: str = "the token") -> str:
        token = self.token(name)
        if token not in list(options):
            self._bad(f"{name} is {self._last()}, not one of {', '.join(options)}")
        return token

    def int(self, low: Int | None = None, high: Int | None = None, name: str = "a number") -> Int:
        """An integer written the one plain way: no plus sign, leading zero or `-0`."""
        token = self._take(name)
        value = _SMALL_NUMBERS.get(token)
        if value is None:
            if token[0] == _ZERO or not token.isdigit() or len(token) > _LONGEST_NUMBER:
                self._check_integer(token, name)
            value = builtins.int(token)
        if (low is not None and value < low) or (high is not None and value > high):
            self._out_of_range(name, low, high)
        return value

    def ints(
        self, count: Int, low: Int | None = None, high: Int | None = None, name: str = "a number"
    ) -> list[Int]:
        """Like `count` calls of `int`, but much faster for numbers on one line. A `{}` in `name`
        stands for the number's position, from 1."""
        is_mid_line = self._line_is_open if self._strict else self._next < len(self._tokens)
        if count > 0 and not is_mid_line and self._open_line():
            line = self._line  # most rows are positive numbers with single spaces, and no more
            if (
                len(self._tokens) == count
                and line.translate(None, b"0123456789") == b" " * (count - 1) + b"\n"
                and line[0] != _ZERO
                and not line.count(b" 0")
            ):
                try:
                    values = [*map(builtins.int, self._tokens)]
                except ValueError:  # too many digits
                    pass
                else:
                    is_high_enough = low is None or low <= 1 or min(values) >= low
                    if is_high_enough and (high is None or max(values) <= high):
                        self._next = count
                        return values
        return self._plain_row(count, low, high) or self._one_by_one(count, low, high, name)

    def float(
        self, low: Float | None = None, high: Float | None = None, name: str = "a number"
    ) -> Float:
        """A finite number in decimal or scientific notation."""
        token = self._take(name)
        try:
            value = builtins.float(b"" if token.translate(None, b"0123456789+-.eE") else token)
        except ValueError:
            value = builtins.float("inf")
        if value - value != 0:
            self._bad(f"{name} should be a finite decimal number, not {self._last()}")
        if (low is not None and value < low) or (high is not None and value > high):
            self._out_of_range(name, low, high)
        return value

    def line(self, name: str = "a line") -> str:
        """The rest of this line, with its end; or the next line, if nothing is left of this one."""
        if not self._strict and self._tokens and self._next == len(self._tokens):
            self._line_is_open = False
        if not self._line_is_open and not self._open_line():
            self._ended(name)
        rest = self._line
        if self._next:
            rest = b"".join(rest.split(None, self._next)[self._next :])
        self._next = len(self._tokens)
        self._close_line()
        try:
            return rest.rstrip(b"\r\n").decode()
        except UnicodeDecodeError:
            self.reject(f"{name} is not UTF-8 ({self._name} line {self._line_number})")

    def end_line(self) -> None:
        """Nothing else may be on this line."""
        if self._strict and not self._line_is_open:
            if not self._open_line():
                self._ended("an empty line")
            self._check_spacing()
        if self._next < len(self._tokens):
            self._next += 1
            self._bad(f"expected the end of the line, found {self._last()}")
        self._close_line()

    def at_end(self) -> bool:
        if self._strict:
            return not self._line_is_open and not self._open_line()
        return not self._has_token()

    def end(self) -> None:
        """Nothing else may be in the file."""
        if self._strict and self._line_is_open and self._tokens:
            self.end_line()
        if not self.at_end():
            self._next += bool(self._tokens)
            found = self._last() if self._tokens else "an empty line"
            self._bad(f"expected the end of the {self._name}, found {found}")

    def _open_line(self) -> bool:
        line = self._stream.readline()
        if not line:
            return False
        self._line, self._tokens, self._next = line, line.split(), 0
        self._line_number += 1
        self._line_is_open = True
        self._plain = None
        return True

    def _check_integer(self, token: bytes, name: str) -> None:
        digits = token[1:] if token[0] == _MINUS else token
        if not digits.isdigit() or (digits[0] == _ZERO and token != b"0"):
            self._bad(f"{name} should be an integer, not {self._last()}")
        if len(digits) > _LONGEST_NUMBER:
            self._bad(f"{name} has more than {_LONGEST_NUMBER} digits")

    def _plain_row(self, count: Int, low: Int | None, high: Int | None) -> list[Int] | None:
        """Reads the numbers if this line has them all, and none needs a closer look."""
        if count < 2 or not (self._has_token() and self._is_plain()):
            return None
        try:
            values = [*map(builtins.int, self._tokens[self._next : self._next + count])]
        except ValueError:
            return None
        if (
            len(values) < count
            or (low is not None and min(values) < low)
            or (high is not None and max(values) > high)
        ):
            return None
        self._next += count
        return values

    def _one_by_one(self, count: Int, low: Int | None, high: Int | None, name: str) -> list[Int]:
        return [self.int(low, high, name.replace("{}", str(i + 1))) for i in range(count)]

    def _is_plain(self) -> bool:
        """Whether Python's `int` accepts no token on this line that `self.int` would reject."""
        if self._plain is None:
            shapes = self._line.translate(_SHAPES)
            self._plain = _OTHER not in shapes and not (
                _ZERO in shapes
                and (
                    (_MINUS in shapes and shapes.count(b"-0"))
                    or (b" " + shapes).count(b" 0") != self._tokens.count(b"0")
                )
            )
        return self._plain

    def _close_line(self) -> None:
        if self._strict and self._line[-1] != _NEWLINE:
            self._bad("the line has no newline at its end")
        self._line_is_open = False

    def _has_token(self) -> bool:
        if self._strict:
            if not self._line_is_open and not self._open_line():
                return False
            if not self._next:
                self._check_spacing()
            return self._next < len(self._tokens)
        while self._next == len(self._tokens):
            if not self._open_line():
                return False
        return True

    def _check_spacing(self) -> None:
        if b" ".join(self._tokens) != self._line.rstrip(b"\n"):
            self._bad(f"the line has stray white space: {_shown(self._line)}")

    def _take(self, name: str) -> bytes:
        index = self._next
        if not 0 < index < len(self._tokens):
            if not self._has_token():
                if self._strict and self._line_is_open:
                    self._bad(f"expected {name}, found the end of the line")
                self._ended(name)
            index = self._next
        self._next = index + 1
        return self._tokens[index]

    def _last(self) -> str:
        return _shown(self._tokens[self._next - 1])

    def _ended(self, name: str) -> NoReturn:
        self.reject(f"the {self._name} ends too soon, without {name}")

    def _out_of_range(self, name: str, low: Float | None, high: Float | None) -> NoReturn:
        if low is None or high is None:
            bounds = f"above {high}" if low is None else f"below {low}"
        else:
            bounds = f"outside {low}..{high}"
        self._bad(f"{name} is {self._last()[1:-1]}, {bounds}")

    def _bad(self, message: str) -> NoReturn:
        column = 0
        for token in self._tokens[: self._next]:
            column = self._line.index(token, column) + len(token)
        column -= len(self._tokens[self._next - 1]) if self._next else 0
        self.reject(f"{message} ({self._name} line {self._line_number}, column {column + 1})")


_NEWLINE, _SPACE, _MINUS, _ZERO, _ONE, _OTHER = b"\n -01?"
_SMALL_NUMBERS = {b"%d" % number: number for number in range(256)}  # twice as quick as parsing
_VISIBLE = bytes(range(256)).translate(None, b" \t\n\r\v\f")
_KINDS = {_MINUS: _MINUS, _ZERO: _ZERO, **dict.fromkeys(b"123456789", _ONE)}
_SHAPES = bytes(_KINDS.get(byte, _OTHER) if byte in _VISIBLE else _SPACE for byte in range(256))


def _shown(data: bytes) -> str:
    text = repr(data[:40])[2:-1]
    return f'"{text}..."' if len(data) > 40 else f'"{text}"'


class Random:
    """Random choices whose sequence for a seed will never change, because locks depend on it.

    The source is SplitMix64. With no seed, the program's arguments are the seed, so each line of
    `generate` gets its own sequence.
    """

    def __init__(self, seed: Int | str | None = None) -> None:
        if seed is None:
            seed = " ".join(sys.argv[1:])
        if isinstance(seed, str):
            text, seed = seed, 0xCBF29CE484222325  # FNV-1a
            for byte in text.encode():
                seed = (seed ^ byte) * 0x100000001B3 & _MASK
        self._state = seed & _MASK

    def int(self, low: Int, high: Int) -> Int:
        """Uniform from `low` to `high`, both included. Every other choice is made of these."""
        if low > high:
            raise ValueError(f"the range {low}..{high} is empty")
        bits = (high - low).bit_length()
        while True:
            value = 0
            for _ in range((bits + 63) // 64):
                value = value << 64 | self._next()
            value >>= -bits % 64
            if value <= high - low:
                return low + value

    def ints(self, count: Int, low: Int, high: Int) -> list[Int]:
        return [self.int(low, high) for _ in range(count)]

    def float(self, low: Float = 0.0, high: Float = 1.0) -> Float:
        return low + (high - low) * (self.int(0, 2**53 - 1) / 2**53)

    def chance(self, probability: Float) -> bool:
        return self.float() >= 1 - probability

    def choice(self, options: Sequence[T]) -> T:
        return options[self.int(0, len(options) - 1)]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        for index in range(len(items) - 1):
            other = self.int(index, len(items) - 1)
            items[index], items[other] = items[other], items[index]

    def sample(self, options: Sequence[T], count: Int) -> list[T]:
        """`count` of the options, none twice. They may be a huge `range`."""
        moved: dict[Int, Int] = {}
        chosen = []
        for index in range(count):
            other = self.int(index, len(options) - 1)
            chosen.append(options[moved.get(other, other)])
            moved[other] = moved.get(index, index)
        return chosen

    def _next(self) -> Int:
        self._state = mixed = (self._state + 0x9E3779B97F4A7C15) & _MASK
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & _MASK
        return mixed ^ mixed >> 31


_MASK = 2**64 - 1
