"""The judge's version. It stands alone, so that any module can import it without a cycle."""

__version__ = "0.1.0"
