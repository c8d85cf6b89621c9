"""Judging many solutions on many tests, with every core kept busy. Start at `scheduler`."""
