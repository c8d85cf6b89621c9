"""The protocols of checkers, interactors and validators: their arguments, and what exits mean.

There are three protocols: testlib's, the ICPC's and CMS's. The judge reads them with this module,
and so do exported problems, whose adapters have a copy of it pasted in. It must therefore run on
Python 3.8 with only the standard library.
"""

from __future__ import annotations

import os
import re
import signal
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

TESTLIB_OK, TESTLIB_WRONG, TESTLIB_FAIL, TESTLIB_POINTS = 0, (1, 2), 3, 7
ICPC_OK, ICPC_WRONG = 42, 43
CRASHED, ASSERTION_FAILED = 70, 71
"""The exit codes that a language's guard gives a jury program for an uncaught exception."""

SCORE_FILES = ("score_multiplier.txt", "score.txt")
QUITPI_IS_NO_SCORE = "called `quitpi`, whose text is no score; call `quitp` or `quitf` instead"

_NUMBER = rb"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_CRASH_REPORT = rb"Traceback|^\s+(at|from) "
_REJECTIONS = {
    1: b"^wrong answer",
    2: b"^wrong output format",
    3: b"^FAIL",
    4: b"^wrong output format",
    8: b"^unexpected eof",
    CRASHED: _CRASH_REPORT,
    ASSERTION_FAILED: _CRASH_REPORT,
}
"""The exit codes of rejections and failures, each with a pattern for its usual message."""
_TESTLIB_CODES = (TESTLIB_OK, *TESTLIB_WRONG, TESTLIB_FAIL, 4, TESTLIB_POINTS, 8)
_CMS_ADMIN = b"ADMIN_MESSAGE:"
_TPS_FAILURE = (b"judge failure", b"judge failure; contact staff!")
"""The first line of the message for `_fail` in TPS, which comes with the score 0. A line that only
begins so may be quoting the output."""
_CMS_MESSAGES = {
    b"translate:success": b"the output is correct",
    b"translate:partial": b"the output is partially correct",
    b"translate:wrong": b"the output is not correct",
}


class JuryFailure(Exception):
    """A jury program failed, so there is no verdict. The text follows the program's name."""


class JuryBlamed(JuryFailure):
    """A testlib program found a fault in the test or its answer, and said why in `message`."""

    def __init__(self, message: bytes) -> None:
        super().__init__("blames the jury")
        self.message = message


class Decision(NamedTuple):
    """What a checker or an interactor made of an output."""

    accepted: bool
    message: bytes = b""
    score: float | None = None
    unit: str = ""
    """What the protocol says of the score: `fraction`, `percent`, or `text` for testlib's `quitpi`,
    which has text in place of a number. If this is empty, the test's settings decide."""

    def share(self, out_of: float | None = None) -> float:
        """The share of the test, from 0 to 1, that the output earns.

        `out_of` is the score of a perfect output, if the test states one.
        """
        if self.unit == "text":
            raise JuryFailure(QUITPI_IS_NO_SCORE)
        if self.score is None:
            return float(self.accepted)
        is_fraction = self.unit == "fraction" or not (self.unit or out_of)
        most = 1.0 if is_fraction else out_of or 100.0
        if not 0 <= self.score <= most * (1 + 1e-9):
            score, top = (f"{number:.6f}".rstrip("0").rstrip(".") for number in (self.score, most))
            kind = "a fraction" if is_fraction else "a score"
            raise JuryFailure(f"gave the score {score}, which is not {kind} from 0 to {top}")
        return 1.0 if self.score >= most * (1 - 1e-9) else self.score / most


def file_arguments(protocol: str, test: str, output: str, answer: str, feedback: str) -> list[str]:
    """The first arguments of a checker or an interactor. `feedback` is its working folder."""
    if protocol == "testlib":
        return [test, output, answer]
    return [test, answer, output if protocol == "cms" else f"{feedback}/"]


class ProtocolReader:
    """Reads the runs of one jury program. A method raises JuryFailure if the program failed.

    `folder` has the program's files, and `names` are what it may call itself in a usage message.
    `crash` has patterns for what its language prints to standard error when it crashes.
    """

    def __init__(
        self, protocol: str, folder: str, names: Sequence[str] = (), crash: Sequence[str] = ()
    ) -> None:
        self._protocol, self._folder, self._names, self._crash = protocol, folder, names, crash

    def decision(
        self,
        code: int,
        stdout: bytes,
        stderr: bytes,
        feedback: str,
        args: Sequence[str] = (),
        *,
        output: str = "",
        ignores_score: bool = False,
        is_strict: bool = False,
    ) -> Decision:
        """Reads a run of a checker or an interactor, which got `args` after its file arguments.

        `output` is the file that a checker checked. With `is_strict`, it is a failure to give
        points to a rejected output.
        """
        self._check_no_failure(code, stdout, stderr, output)
        if self._protocol == "testlib":
            stderr = self._with_report(code, stderr, feedback, args)
            decision = _testlib(code, stdout, stderr, self.partly_correct(code, stderr, output))
        elif self._protocol == "cms":
            decision = _cms(code, stdout, stderr)
        else:
            decision = _icpc(code, stderr, feedback, ignores_score, is_strict)
        return Decision(decision.accepted, decision.message) if ignores_score else decision

    def is_valid(self, code: int, stdout: bytes, stderr: bytes) -> bool:
        """Reads a run of a validator. A failed assertion rejects the input, and is no crash."""
        if not self.may_be_rejection(code) or self._is_usage_error(code, stdout, stderr):
            self._check_no_failure(code, stdout, stderr)
        return code == (ICPC_OK if self._protocol == "icpc" else 0)

    def may_be_rejection(self, code: int) -> bool:
        """Whether a validator's exit counts as a rejection even if it looks like a crash."""
        return self._protocol == "icpc" or code in (ASSERTION_FAILED, -signal.SIGABRT)

    def partly_correct(self, code: int, stderr: bytes, output: str = "") -> int | None:
        """The n of testlib's `_pc(n)`, or None if the program did not end that way.

        `_pc(n)` exits with n or n + 50, so only its message tells it from the other exits, and that
        may be quoting the solution. So the words earn nothing if the checked `output` has them too.
        An interactor has no such file, and so earns nothing with one of testlib's other exit codes.
        """
        stated = map(int, re.findall(rb"(?m)^partially correct \(([0-9]{1,3})\)", stderr))
        percent = min((n for n in stated if code in (n % 256, (n + 50) % 256)), default=None)
        if percent and (_has_pc_words(output) if output else code in _TESTLIB_CODES):
            return None
        if percent is None or code not in (*_TESTLIB_CODES, *_REJECTIONS):
            return percent
        says_rejected = code in _REJECTIONS and re.search(_REJECTIONS[code], stderr, re.MULTILINE)
        return percent if self._uses_pc() and not says_rejected else None

    def _uses_pc(self) -> bool:
        paths = (path for path in Path(self._folder).rglob("*.*") if path.is_file())
        return uses_pc((path.name, path.read_bytes()) for path in paths)

    def _check_no_failure(self, code: int, stdout: bytes, stderr: bytes, output: str = "") -> None:
        is_deliberate = code in (TESTLIB_OK, TESTLIB_POINTS, ICPC_OK, ICPC_WRONG)
        if code >= 0 and (is_deliberate or self.partly_correct(code, stderr, output) is not None):
            return
        has_trace = any(re.search(text.encode(), stderr, re.MULTILINE) for text in self._crash)
        if code < 0 or code in (CRASHED, ASSERTION_FAILED) or has_trace:
            raise JuryFailure("crashed")
        if self._is_usage_error(code, stdout, stderr):
            fix = "check its `protocol`, and the spec's arguments"
            raise JuryFailure(f"did not understand its arguments; {fix}")

    def _is_usage_error(self, code: int, stdout: bytes, stderr: bytes) -> bool:
        """Whether the program exited with a verdict's code, but only to say how to call it.

        A verdict's message may have the word "usage" too, or quote an output that does. So the line
        must name the program itself, or else open the message and plainly be about a command line.
        """
        if code not in TESTLIB_WRONG:
            return False
        text = (stderr or stdout).decode(errors="replace").strip()
        usage = re.search(r"(?im)^[ \t]*usage(?::| of )\s*(.*)", text)
        if not usage or text.startswith(("wrong answer", "wrong output format")):
            return False
        line = usage[1].replace(f"{self._folder}/", "./")
        runner = r"(?:python|pypy|java|node|ruby|php|mono|bash|sh)[\d.]* "
        command = re.match(rf"(?:{runner})?([^\s:]*)", line)
        if command and Path(command[1]).stem in self._names:
            return True
        roles = (r"in(put|f)?|test", r"out(put)?|ouf", r"ans(wer)?|expected")
        names_files = all(re.search(rf"(?i)(?<![a-z])({role})(?![a-z])", line) for role in roles)
        return usage.start() == 0 and (names_files or bool(re.search(r"(?m)^\S+: error: ", text)))

    def _with_report(self, code: int, stderr: bytes, feedback: str, args: Sequence[str]) -> bytes:
        """A testlib program's standard error, as it would have been with no report file.

        The command line of testlib.h is `INPUT OUTPUT ANSWER [REPORT [-appes]]`, and a checker also
        takes `--testset X` and `--group X`. So it takes one extra argument for the name of a report
        file, writes its message there and not to standard error, and refuses any more.
        """
        fix = (
            "remove `checker_args`, or give a checker only `--testset X` and `--group X`, which it "
            "reads with checker.testset() and checker.group()"
        )
        refusals = (b"Program must be run with the following", b"Can not write to the result")
        if args and any(b"FAIL " + refusal in stderr for refusal in refusals):
            cause = "cannot take `checker_args`, which testlib.h reads as a report file's name"
            raise JuryFailure(f"{cause}; {fix}")
        notice = b"See file to check exit message\n"
        if not (args and stderr.endswith(notice)):
            return stderr
        cause = "took `checker_args` for the name of testlib.h's report file"
        if self._uses_pc():
            raise JuryFailure(f"{cause}, where `_pc` cannot be told from other verdicts; {fix}")
        reports = [read_feedback(feedback, name) for name in os.listdir(feedback) if name in args]
        if len(reports) != 1 or reports[0] is None or "-appes" in map(str.lower, args):
            raise JuryFailure(f"{cause}, and its verdict cannot be read there; {fix}")
        prefix = b"points " if code == TESTLIB_POINTS else b""
        return (stderr[: -len(notice)] + prefix + reports[0]).lstrip()


def uses_pc(sources: Iterable[tuple[str, bytes]]) -> bool:
    """Whether a program, given as its files' names and texts, calls `_pc` or prints its words."""
    pattern = re.compile(rb"\b_(?i:pc|partially)\b|partially correct \(")
    return any(pattern.search(text) for name, text in sources if Path(name).stem != "testlib")


def _has_pc_words(path: str) -> bool:
    """Whether the file has the words of `_pc`, in any case and spacing."""
    text = Path(path).read_bytes()
    return b"partiallycorrect(" in text.translate(None, b" \t\n\r\f\v").lower()


def without_verdict(message: bytes) -> bytes:
    """A testlib program's message, without the verdict that it starts with."""
    return re.sub(rb"^(?:ok|wrong answer|wrong output format|FAIL)(?: |$)", b"", message.rstrip())


def read_feedback(folder: str, name: str) -> bytes | None:
    """The start of a file that a program left in its folder, or None if there is no such file."""
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return file.read(1 << 16)
    except OSError:
        return None


def _testlib(code: int, stdout: bytes, stderr: bytes, percent: int | None) -> Decision:
    message = without_verdict(stderr or stdout)
    scores = set(re.findall(rb"(?m)^points[ \t]+(%b)" % _NUMBER, stderr))
    if code == TESTLIB_POINTS and len(scores) + (percent is not None) > 1:
        raise JuryFailure("printed several scores; does it quote the output?")
    if percent is not None:
        return Decision(True, message, percent, "percent")
    if code == TESTLIB_OK and _looks_like_cms_rejection(stdout, stderr):
        raise JuryFailure(
            "printed a score below 1 and exited with 0; does it need `protocol: cms`?"
        )
    if code == TESTLIB_OK or code in TESTLIB_WRONG:
        return Decision(code == TESTLIB_OK, message)
    if code == TESTLIB_FAIL:
        raise JuryBlamed(message)
    if code != TESTLIB_POINTS:
        hint = "; does it need `protocol: icpc`?" if code in (ICPC_OK, ICPC_WRONG) else ""
        cause = f"exited with code {code}, which the testlib protocol does not know"
        raise JuryFailure(cause + hint)
    points = re.search(rb"^points[ \t]+(\S+)[ \t]*(.*)", stderr, re.MULTILINE)
    if not points:
        raise JuryFailure("exited with code 7, but did not print `points X`")
    if points[1].startswith(b"points_info="):
        return Decision(True, re.sub(rb"^points ", b"", message), unit="text")
    return Decision(True, points[2], _score(points[1]))


def _looks_like_cms_rejection(stdout: bytes, stderr: bytes) -> bool:
    """CMS's checkers always exit with 0, which to testlib is an acceptance.

    A number alone may be a checker's note of the right answer, so the message must agree.
    """
    is_low_score = re.fullmatch(_NUMBER, stdout.strip()) and 0 <= float(stdout) < 1
    words = rb"(?i)translate:|wrong|partial|judge failure|protocol violation|output is"
    return bool(is_low_score and re.match(words, stderr))


def _icpc(code: int, stderr: bytes, folder: str, ignores_score: bool, is_strict: bool) -> Decision:
    message = read_feedback(folder, "judgemessage.txt") or read_feedback(folder, "teammessage.txt")
    message = message or stderr
    found = {name: read_feedback(folder, name) for name in SCORE_FILES}
    scores = {name: text.strip() for name, text in found.items() if text is not None}
    if code == ICPC_WRONG:
        for name, text in scores.items():
            if is_strict and not (re.fullmatch(_NUMBER, text) and float(text) == 0):
                raise JuryFailure(f"rejected the output, but wrote {_quoted(text)} to {name}")
        return Decision(False, message)
    if code != ICPC_OK:
        raise JuryFailure(f"exited with code {code}, not 42 or 43")
    if ignores_score or not scores:
        return Decision(True, message)
    if len(scores) > 1:
        raise JuryFailure("wrote both score.txt and score_multiplier.txt")
    name, text = scores.popitem()
    return Decision(True, message, _score(text), "" if name == "score.txt" else "fraction")


def _cms(code: int, stdout: bytes, stderr: bytes) -> Decision:
    if code:
        cause = f"exited with code {code}, but the CMS protocol needs 0 whatever the verdict"
        raise JuryFailure(cause)
    text = stdout.partition(b"\n")[0].strip()
    if not text:
        raise JuryFailure("printed no score on the first line of standard output")
    lines = [line.strip() for line in stderr.splitlines()]
    for_jury = [line[len(_CMS_ADMIN) :].strip() for line in lines if line.startswith(_CMS_ADMIN)]
    message = b"\n".join(for_jury or [_CMS_MESSAGES.get(line, line) for line in lines])
    if lines and lines[0].lower() in _TPS_FAILURE:
        raise JuryBlamed(message)
    score = _score(text)
    return Decision(True, message, score) if score else Decision(False, message)


def _score(text: bytes) -> float:
    if re.fullmatch(_NUMBER, text) and abs(float(text)) != float("inf"):
        return float(text)
    cause = f"gave the score {_quoted(text)}, which is not a fraction or any other number"
    raise JuryFailure(cause)


def _quoted(text: bytes) -> str:
    return '"' + repr(text[:60])[2:-1] + '"' + ("..." if len(text) > 60 else "")
