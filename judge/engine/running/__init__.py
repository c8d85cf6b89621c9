"""Running one program on one test, with one runner. Start at `solution` and `judging`."""
