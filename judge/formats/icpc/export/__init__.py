"""Writing a problem as an ICPC package, and saying what does not carry over."""
