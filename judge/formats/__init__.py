"""Turning folders into problems, and problems into folders. Nothing here runs a program.

Each format is a package, and one entry in `registry`. No other code imports those packages.
"""
