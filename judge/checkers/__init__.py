"""Deciding whether an output or an input is right: comparisons and jury protocols."""
