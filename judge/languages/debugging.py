"""Reading what a program that was built with checks says when it crashes."""

import re
from pathlib import Path

from judge.core.limits import DEBUG_FACTOR
from judge.core.wording import printable
from judge.languages.executable import Executable
from judge.languages.language import Language

_REPORT = rb"(?m)^(?:={20,}$|\S+Sanitizer:DEADLYSIGNAL|.*: runtime error: |.*\nIn function:$)"
_CAUSES = (
    rb"runtime error: (.+)",
    rb"(?m)^Error: ((?:.+\n)+)",  # a checked container's, folded over lines
    rb"(Assertion .+ failed)",
    rb"(?m)^  what\(\):  (.+)",
    rb"ERROR: AddressSanitizer: ((?!ABRT)[\w-]+)",
)
_PLACE = rb'([^\s"():]+)(?::|", line )([0-9]{1,7})\b'


def debugging_terms(language: Language) -> str:
    """A sentence for the user on what `--debug` changes for this language."""
    limits = f"{DEBUG_FACTOR} times the time and memory, unless an option sets them"
    return f"{language.debug.checks or f'{language.name} has no checks to add'}; {limits}"


def explain_crash(program: Executable, message: str, stderr: bytes) -> tuple[str, bytes]:
    """A message with a crash's cause and failing line, and standard error without the report.

    The report is what a sanitizer or a checked container printed.
    """
    if cause := next(filter(None, (re.search(pattern, stderr) for pattern in _CAUSES)), None):
        message = printable(b" ".join(cause[1].split()))
    report = re.search(_REPORT, stderr)
    places = re.findall(_PLACE, stderr[report.start() if report else 0 :])
    sources = {path.name: path for path in Path(program.folder).rglob("*") if path.is_file()}
    for name, number in reversed(places) if b"most recent call last" in stderr else places:
        path = sources.get(Path(printable(name)).name)
        is_own = path and not name.startswith((b"/usr/", b"/rustc/"))
        if path and is_own and (lines := path.read_bytes().splitlines()[int(number) - 1 :]):
            shown = program.name if path.name == Path(program.source).name else path.name
            message += f"\nat {shown}:{int(number)}:  {printable(lines[0].strip()[:200])}"
            break
    return message, stderr[: report.start()] if report and cause else stderr
