"""The algorithms. Each folder has its tables, its numba code and its worker."""
