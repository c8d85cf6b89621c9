"""BAPCtools's generators.yaml, which lists tests that a package need not store.

`listing` reads which tests and groups there are, and `rules` how each test is made.
"""
