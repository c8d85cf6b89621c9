"""The entry point: setting the process up, running a command, and exiting with the right code.

Until the signal handlers are installed, Ctrl-C gives a traceback. So this module imports nothing
that takes any time until `main` has installed them.
"""

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

BAD_INPUT, JUDGE_ERROR = 2, 3
_SIGINT = 2


def main() -> "NoReturn":
    gc.disable()  # importing makes no garbage, and looking for some takes a tenth of the start-up
    try:
        from judge.cli import signals  # 6 ms, with `signal` and `enum`

        signals.exit_on_signal()
    except KeyboardInterrupt:
        os._exit(128 + _SIGINT)
    from judge.cli.streams import replace_streams  # 8 ms, with `typing`

    stdout = replace_streams()
    try:
        try:
            _import_msgspec()
            from judge.cli.commands import judge  # 25 ms, with click

            judge.main(prog_name="judge")
        finally:
            signals.exit_on_signal()
    except BaseException as end:
        if signals.received:  # a library may have wrapped Interrupted in an error of its own
            signals.exit_as_interrupted(signals.received)
        code = _exit_code(end)
    sys.stdout.flush()
    if stdout.failure:
        print(f"error: cannot write to standard output: {stdout.failure.strerror}", file=sys.stderr)
        code = max(code, BAD_INPUT)
    sys.stderr.flush()
    os._exit(code)  # the interpreter's shutdown only costs time once all is closed


def _import_msgspec() -> None:
    """Imports msgspec without typing_extensions, which is optional to it, and takes 3 ms."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import msgspec  # noqa: F401
        finally:
            del sys.modules["typing_extensions"]


def _exit_code(end: BaseException) -> int:
    if not isinstance(end, SystemExit):
        sys.excepthook(type(end), end, end.__traceback__)
        return JUDGE_ERROR  # Python would exit 1, which blames a solution
    return end.code if isinstance(end.code, int) else JUDGE_ERROR
