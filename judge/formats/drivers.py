"""Drivers: the main files with which an ICPC package starts a grader.

A native grader's entry point is the file named `grader`. A package's is named `main`.
"""

from collections.abc import Collection

_NOTICE = "Starts the grader, which this format would not do by itself."

_PYTHON = '''"""{notice}"""

import os
import runpy
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_loader

HERE = os.path.dirname(os.path.abspath(__file__))
INCLUDED = {included!r}


class SolutionFinder:
    """Lets the grader import the submission as `solution`, whatever its file is called."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        if name != "solution":
            return None
        own = [n for n in os.listdir(HERE) if n.endswith((".py", ".py3")) and n not in INCLUDED]
        if len(own) != 1:
            raise ImportError("call the submission's main file solution.py")
        return spec_from_loader(name, SourceFileLoader(name, os.path.join(HERE, own[0])))


sys.meta_path.append(SolutionFinder)
runpy.run_path(os.path.join(HERE, {grader!r}), run_name="__main__")
'''

_JAVA = """// {notice}
public class Main {{
    public static void main(String[] args) throws Throwable {{
        {grader}.main(args);
    }}
}}
"""


def drivers_for(grader_files: Collection[str]) -> dict[str, bytes]:
    """The drivers for a grader with these files, by name. Most compiled languages need none.

    Python's has two names: the specification says __main__.py, and the tools look for main.py.
    """
    for name in grader_files:
        if name.lower() in ("grader.py", "grader.py3"):
            names = ["main.py", "__main__.py"]
            text = _PYTHON.format(notice=_NOTICE, included=[*names, *grader_files], grader=name)
            return dict.fromkeys(names, text.encode())
        if name.lower() == "grader.java":
            text = _JAVA.format(notice=_NOTICE, grader=name.removesuffix(".java"))
            return {"Main.java": text.encode()}
    return {}


def is_driver(content: bytes) -> bool:
    """Whether a file is one that `drivers_for` gave."""
    return _NOTICE.encode() in content.partition(b"\n")[0]
