"""Statements and editorials, as HTML, PDF and LaTeX, and the samples that go with them.

Every syntax takes one route. `source` reads the file, `markdown` or `latex` prepares its text, and
pandoc parses that. `parsing` tidies the tree, and pandoc writes it out for `html`, `pdf` or
`exporting`. pandoc and Typst run in the sandbox, through `tools`.
"""
