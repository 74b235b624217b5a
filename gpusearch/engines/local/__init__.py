"""Searches that change one board: each numba file has a twin in `kernels/local/`."""
