"""Compiles kernels as CuPy would, for any architecture and with no GPU."""

import re
from dataclasses import dataclass
from functools import cache

from gpusearch.backends.cuda.source import OPTIONS
from gpusearch.backends.layout import WARPS_PER_BLOCK
from tests.support import unavailable

LATTICES = ("square", "triangle")
# A multiprocessor's most warps, most blocks and KiB of shared memory. Each has 65,536 registers.
ARCHITECTURES = {
    75: (32, 16, 64),
    80: (64, 32, 164),
    86: (48, 16, 100),
    89: (48, 24, 100),
    90: (64, 32, 228),
    100: (64, 32, 228),
    120: (48, 24, 100),
}
_CUPY_ADDS = ("-ftz=true", "--device-as-default-execution-space")


@dataclass(frozen=True)
class Compiled:
    arch: int
    cubin: bytes
    ptx: str
    log: str

    def _total(self, what):
        return sum(map(int, re.findall(rf"(\d+) {what}", self.log)))

    @property
    def registers(self):
        return int(re.search(r"Used (\d+) registers", self.log)[1])

    @property
    def shared_bytes(self):
        return self._total("bytes smem")

    @property
    def spilled_bytes(self):
        return self._total("bytes spill")

    @property
    def local_bytes(self):
        return self._total("bytes stack frame")

    @property
    def occupancy(self):
        """The share of a multiprocessor's warps that this kernel can keep resident."""
        warps, blocks, kibibytes = ARCHITECTURES[self.arch]
        # Each quarter of the multiprocessor gives out its registers in lots of 256.
        by_registers = 4 * (16384 // _round_up(32 * self.registers, 256)) // WARPS_PER_BLOCK
        reserved, lot = (1024, 128) if self.arch >= 80 else (0, 256)
        by_memory = 1024 * kibibytes // max(_round_up(self.shared_bytes + reserved, lot), 1)
        fit = min(blocks, warps // WARPS_PER_BLOCK, by_registers, by_memory)
        return fit * WARPS_PER_BLOCK / warps

    def parameter_bits(self, name):
        entry = re.search(rf"\.entry {name}\((.*?)\)", self.ptx, re.DOTALL)[1]
        return [int(bits) for bits in re.findall(r"\.param (?:\.align \d+ )?\.\w(\d+)", entry)]


def real_cupy():
    try:
        import cupy
    except ImportError:
        unavailable("CuPy is not installed")
    return cupy


@cache
def compiled(source, arch):
    nvrtc = real_cupy().cuda.nvrtc
    program = nvrtc.createProgram(source, "kernel.cu", [], [])
    try:
        options = [*OPTIONS, *_CUPY_ADDS, f"-arch=sm_{arch}", "--ptxas-options=-v", "-lineinfo"]
        nvrtc.compileProgram(program, options)
        cubin = nvrtc.getCUBIN(program) + b"\0"  # CuPy drops the last byte
        return Compiled(arch, cubin, nvrtc.getPTX(program).decode(), nvrtc.getProgramLog(program))
    except nvrtc.NVRTCError:
        raise AssertionError(nvrtc.getProgramLog(program)) from None
    finally:
        nvrtc.destroyProgram(program)


def _round_up(number, lot):
    return -(-number // lot) * lot
