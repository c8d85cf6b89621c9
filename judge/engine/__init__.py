"""Making tests, holding them against the lock, and judging solutions on them."""
