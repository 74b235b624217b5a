"""A GPU in software: a stand-in for CuPy that runs the shipped kernels, built by g++, lane by lane.

| File | Its job |
|---|---|
| `cuda.h` | CUDA's intrinsics, for g++ |
| `warp.cpp` | 32 lanes as fibers that meet at each collective, and a program that runs one launch |
| `races.cpp` | finds memory that lanes share with no `__syncwarp` between |
| `banks.cpp` | counts bank conflicts |
| `program.py` | builds and runs that program |
| `fake_cupy.py` | devices, memory, streams and failures behind CuPy's names |
| `machine.py` | makes gpusearch see such devices, in this process or in a child |
"""
