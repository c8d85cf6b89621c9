"""A local competitive-programming judge."""

__version__ = "0.1.0"
