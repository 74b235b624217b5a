"""CPU threads, which run the numba twins of the kernels."""
