"""Sequential Monte Carlo. Each numba file has a twin in `kernels/population/`."""
