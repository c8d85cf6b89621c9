"""Turning folders into problems. Nothing here runs a program."""
