"""Executes the machine code (SASS) that NVRTC makes of a kernel, for sm_75 to sm_90.

NVIDIA does not document SASS, so results equal to the CPU's are the evidence for this reading of
it. Warps run one after another, and races do not show here: the emulator looks for those.

| File | Its job |
|---|---|
| `listing.py` | reads nvdisasm's listing: each instruction, and the source line that it came from |
| `decoding.py` | the forms of instruction that are known, and their operands as rows of registers |
| `program.py` | runs a launch, and keeps the counts of what was executed |
| `warp.h` | the records that Python and C++ share |
| `arithmetic.cpp`, `memory.cpp`, `control.cpp` | what each instruction does |
"""
