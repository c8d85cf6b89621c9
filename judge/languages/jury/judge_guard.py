"""Starts a jury program, so that a crash does not exit 1, which would mean "wrong answer"."""

from __future__ import annotations

import os
import sys
import threading

CRASHED, ASSERTION_FAILED = 70, 71


def _crash(problem: BaseException) -> None:
    if isinstance(problem, SystemExit):  # from a thread, where Python would ignore it
        code = problem.code if isinstance(problem.code, int) else int(problem.code is not None)
    else:
        import traceback

        frames = problem.__traceback__
        traceback.print_exception(type(problem), problem, frames and frames.tb_next)
        code = ASSERTION_FAILED if isinstance(problem, AssertionError) else CRASHED
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


def _start() -> None:
    threading.excepthook = lambda failure: _crash(failure.exc_value or failure.exc_type())
    del sys.argv[0]
    path = sys.argv[0]
    sys.path.insert(0, os.path.dirname(path))
    program = type(sys)("__main__")
    program.__file__ = path
    sys.modules["judge_guard"], sys.modules["__main__"] = sys.modules["__main__"], program
    try:
        with open(path, "rb") as source:
            code = compile(source.read(), path, "exec", dont_inherit=True)
        exec(code, vars(program))
    except SystemExit:
        raise
    except BaseException as failure:
        _crash(failure)


if __name__ == "__main__":
    _start()
