"""Measures to the line through A and B, which goes on past them."""

from projection import answer_all

answer_all(lambda p, a, b: abs(p - a) if a == b else abs(((p - a) / (b - a)).imag * (b - a)))
