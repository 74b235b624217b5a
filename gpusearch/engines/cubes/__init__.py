"""The search for Blokus 3D. It runs on the CPU only, so it has no twin in `kernels/`."""
