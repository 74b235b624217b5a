"""Bitboards with a row in each lane. Each numba file has a twin in `kernels/common/`."""
