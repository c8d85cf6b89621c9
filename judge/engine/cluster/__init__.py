"""Judging on the workers of a Dask cluster, which share no files with the client."""
