"""Which sources are kept from PyPy, because it would fail on them."""

import pytest

from judge.languages.gathering.staging import StagedFiles
from judge.languages.pypy import minor_version, obstacle


def obstacle_in(source, version="3.9.16"):
    files = {"a.py": source.encode(), "lib/helper.py": b""}
    return obstacle(StagedFiles(files, "a.py"), minor_version(f"Python {version} (7.3.11)"))


@pytest.mark.parametrize(
    "source",
    [
        "match 1:\n case 1: pass",
        "d = {}; a = [1]; d[*a] = 1",
        "def f(x: int | None): pass",
        'd = {"a": 1}; f"{d["a"]}"',
        "from itertools import pairwise",
        "from itertools import *\npairwise([])",
        "from bisect import bisect_left as find\nfind([], 1, key=abs)",
        "from tomllib import loads",
        "(5).bit_count()",
        "(5).to_bytes(2)",
        "zip([], [], strict=True)",
        "import collections\ntotal = collections.Counter().total()",
    ],
)
def test_what_only_a_newer_pypy_has(source):
    assert obstacle_in(source)
    assert "d[" in source or obstacle_in(source, "3.11.13") is None


@pytest.mark.parametrize(
    "source", ["import numpy as np", "__import__('numpy')", "from scipy.sparse import csr_matrix"]
)
def test_a_package_that_was_installed_for_cpython(source):
    assert obstacle_in(source, "3.11.13") in ("`numpy`", "`scipy`")


@pytest.mark.parametrize(
    "source",
    [
        "import sys, os.path, __pypy__\nfrom lib import helper\nimport helper",
        "total = 1 | 2\nprint(total, sorted([], key=abs), f'{total:>{total}}\\n')",
        "def pairwise(call): return call\npairwise(1)",
        "class T:\n def total(self): self.call = 1\nT().total()",
        "(5).to_bytes(2, 'big'); int.from_bytes(b'', byteorder='big')",
        "# import numpy\n'bit_count'",
    ],
)
def test_what_pypy_can_run(source):
    assert obstacle_in(source) is None
