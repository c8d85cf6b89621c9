"""What to add to the message about a failed run: its hints, and what the sandbox refused."""

import re

from judge.core.run import Run
from judge.core.wording import listed, printable

_FORKS = ("clone", "fork", "vfork")
_REFUSAL = rb"not permitted|PermissionError|\bEPERM\b|[Cc]annot (?:fork|run)|Unable to fork"
_DENIED_FILE = rb"Permission denied|\bEACCES\b|permission denied|AccessDeniedException"
_OWN_CAUSE = rb"Error\b|Exception\b|[Aa]ssert|panic|terminate called"
"""What runtimes print when a program crashes, and say why."""


def with_hints(message: str, run: Run) -> str:
    """The message about a failed run, with its hints, and with what the sandbox refused.

    Runtimes try some forbidden calls and do without them. So a refusal is not mentioned if
    standard error gives another cause. Landlock does not tell of the files that it denies, so for
    those standard error is the only sign.
    """
    message = "\n".join(filter(None, (message, *map(printable, run.hints))))
    if run.refused_calls and (
        re.search(_REFUSAL, run.stderr) or not re.search(_OWN_CAUSE, run.stderr)
    ):
        return f"{message}\n{_about_calls(run.refused_calls)}".lstrip()
    if run.exit_code and re.search(_DENIED_FILE, run.stderr):
        rule = "the sandbox lets a program use only the files of its own working folder"
        return f"{message}\n{rule}".lstrip()
    return message


def _about_calls(calls: tuple[str, ...]) -> str:
    names = listed((f"`{name}`" for name in calls), "and")
    text = f"the sandbox refused {names}, which may be the cause"
    if any(name in _FORKS for name in calls):
        return f"{text}; a program may not fork or start a process without --allow-processes"
    return f"{text}; a program has no network" if "socket" in calls else text
