"""Rows that are not all in memory: a large memory-mapped file, or a Dask array."""
