"""What users do: submit, verify, lock, stress, audit, convert and the rest.

A service takes an engine and plain values, and returns results. It prints nothing and reads no
option, so that the command line, the server and the Python API can all call it.
"""
