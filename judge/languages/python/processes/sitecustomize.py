"""Loaded as Python starts, in a run that may start processes.

From 3.14 on, `multiprocessing` starts them through a server on a socket, which the sandbox
forbids. This restores the earlier default, which is to fork.
"""

import sys

if sys.version_info >= (3, 14):
    import multiprocessing.context

    # The public `set_start_method` would stop the program from calling it itself.
    multiprocessing.context._default_context._default_context = multiprocessing.get_context("fork")
