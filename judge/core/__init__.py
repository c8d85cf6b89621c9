"""Frozen data types, errors, and the pure rules of verdicts, scores and expectations."""
