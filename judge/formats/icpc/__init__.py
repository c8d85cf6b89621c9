"""The ICPC (Kattis) problem package format: legacy, 2023-07-draft and 2025-09."""
