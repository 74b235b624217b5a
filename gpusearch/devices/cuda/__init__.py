"""The host's side of the GPU search: CuPy compiles and launches the files of `kernels/`."""
