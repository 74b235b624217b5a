"""The kernels in numba. Each file has a twin of the same name in `kernels/`."""
