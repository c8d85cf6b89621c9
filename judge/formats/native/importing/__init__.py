"""The parts of a package, as writer.py puts them into a native problem."""
