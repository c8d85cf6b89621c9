"""The judge's own format: problem.yaml, with tests in testdata/. See docs/problems.md."""
