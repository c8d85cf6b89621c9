"""The size and the pawns as given, for tests whose answers are too long to store."""

import sys

print(*sys.argv[1:])
