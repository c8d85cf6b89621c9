"""Compiles each file that is named into __pycache__, as py_compile would, but importing nothing."""

import sys
from importlib.machinery import SourceFileLoader

sys.dont_write_bytecode = False
for path in sys.argv[1:]:
    SourceFileLoader("checked", path).get_code("checked")
