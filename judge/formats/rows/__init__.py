"""Problems and solutions as rows of JSON Lines files.

`lines` reads such a file, `problems` and `solutions` read its rows, and `data_sets` has the shapes
of published data sets. A reader raises `Invalid` for a bad row, and its caller adds the line.
"""
