"""Compiles kernels as CuPy would, for any architecture and with no GPU."""

import ctypes
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gpusearch.devices.cuda.source import OPTIONS
from gpusearch.engines.common.layout import WARPS_PER_BLOCK
from tests.cuda.built import remembered
from tests.support import unavailable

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
def _library():
    """Without CuPy, since a process with emulated GPUs has a stand-in under that name."""
    try:
        from cuda.pathfinder import load_nvidia_dynamic_lib

        return ctypes.CDLL(load_nvidia_dynamic_lib("nvrtc").abs_path)
    except (ImportError, RuntimeError):
        unavailable("NVRTC is not installed")


def version():
    major, minor = ctypes.c_int(), ctypes.c_int()
    _library().nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    return major.value, minor.value


@cache
def compiled(source, arch):
    options = [*OPTIONS, *_CUPY_ADDS, f"-arch=sm_{arch}", "--ptxas-options=-v", "-lineinfo"]
    # Beside a driver NVRTC keeps a cache, and a hit would print no report of registers.
    options += ["--no-cache"] * (version() >= (12, 9))
    inputs = source, options, Path(_library()._name).stat().st_mtime_ns
    return Compiled(arch, *remembered(inputs, lambda: _products(source, options)))


def _products(source, options):
    nvrtc, program = _library(), ctypes.c_void_p()

    def product(name):
        getattr(nvrtc, f"nvrtcGet{name}Size")(program, ctypes.byref(size := ctypes.c_size_t()))
        getattr(nvrtc, f"nvrtcGet{name}")(program, data := ctypes.create_string_buffer(size.value))
        return data

    words = (ctypes.c_char_p * len(options))(*map(str.encode, options))
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"kernel.cu", 0, None, None)
    try:
        failed = nvrtc.nvrtcCompileProgram(program, len(words), words)
        log = product("ProgramLog").value.decode()
        assert not failed, log
        return product("CUBIN").raw, product("PTX").value.decode(), log
    finally:
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))


def _round_up(number, lot):
    return -(-number // lot) * lot
