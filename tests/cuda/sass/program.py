"""A kernel's machine code, ready to be launched."""

import ctypes
from functools import cache
from pathlib import Path

import numpy as np

from gpusearch.engines.common.layout import LANES
from tests.cuda import nvrtc
from tests.cuda.emulator.program import Counters, Fault, gxx
from tests.cuda.sass.decoding import Rows, decoded
from tests.cuda.sass.listing import disassembled, parsed, section

ARCHITECTURES = (75, 89, 90)
COUNT = np.dtype([("issued", "u8"), ("lanes", "u8"), ("passes", "u8")])
_HERE = Path(__file__).parent
_STACK_POINTER = 0x28  # in the first bank of constants, as are the parameters
_INSTRUCTIONS_A_COLLECTIVE = 100  # the watchdog counts collectives


class UnknownInstruction(BaseException):
    """It says nothing about the kernel, so it must get past the handlers of a GPU's errors."""


@cache
def _run_warp():
    text = "\n".join(file.read_text() for file in (_HERE / "warp.h", *sorted(_HERE.glob("*.cpp"))))
    text = text.replace("#pragma once", "").replace('#include "warp.h"', "")
    function = ctypes.CDLL(gxx("-O3", "-march=native", "-shared", "-fPIC", text=text)).run_warp
    function.argtypes = [ctypes.c_void_p] * 3 + [ctypes.c_uint64, ctypes.c_void_p]
    function.restype = ctypes.c_char_p
    return function


@cache
def _loaded(source, arch):
    compiled = nvrtc.compiled(source, arch)
    lines, labels = parsed(disassembled(compiled.cubin))
    return compiled, lines, decoded(lines, labels, rows := Rows()), rows


class MachineCode:
    """`counts` has a record for each of `lines`, over all launches so far."""

    def __init__(self, source, name, arch):
        self.source, self.name = source, name
        self.compiled, self.lines, self._code, self._rows = _loaded(source, arch)
        self.counts = np.zeros(len(self.lines), COUNT)

    def launch(self, blocks, threads, arguments, reverse, watchdog):
        """Each argument is a NumPy scalar, or an array of bytes, which is updated in place."""
        arrays = [each for each in arguments if isinstance(each, np.ndarray)]
        # Aligned as cudaMalloc aligns, and so far apart that an overrun meets no other.
        addresses = {id(array): (n + 1) << 40 for n, array in enumerate(arrays)}
        allocations = np.array([(addresses[id(a)], a.size, a.ctypes.data) for a in arrays], "u8")
        start = self._first_rows([addresses.get(id(each), each) for each in arguments])
        rows = _aligned_like(start)
        # From sm_90 on, the code itself skips the kibibyte that the system reserves.
        shared = np.empty(self.compiled.shared_bytes + 1024 * (self.compiled.arch >= 90), np.uint8)
        local = np.empty((LANES, self.compiled.local_bytes), np.uint8)
        spaces = 0, shared.size, shared.ctypes.data, 0, local.shape[1], local.ctypes.data
        warp = np.array([rows.ctypes.data, *spaces, allocations.ctypes.data, len(arrays)], "u8")
        order = -1 if reverse else 1
        for block in range(blocks)[::order]:
            shared[:] = 0xA5
            for thread in range(0, threads, LANES)[::order]:
                rows[:] = start
                rows[self._rows.first["SR_CTAID.X"]] = block
                rows[self._rows.first["SR_TID.X"]] = thread + np.arange(LANES)
                self._run(warp, watchdog * _INSTRUCTIONS_A_COLLECTIVE)
        return Counters(0, 0, 0)

    def _first_rows(self, arguments):
        first, lanes = self._rows.first, np.arange(LANES)
        rows = np.full((self._rows.size, LANES), 0xDEADBEEF, np.uint32)  # nothing starts as zero
        rows[first["P"] : first["c[0x0]"]] = 1
        rows[list(self._rows.values)] = np.array(list(self._rows.values.values()))[:, None]
        rows[first["SR_LANEID"]], rows[first["SR_LTMASK"]] = lanes, (1 << lanes) - 1
        rows[first["SR_CgaCtaId"]] = 0
        rows[first["c[0x0]"] + _STACK_POINTER // 4] = self.compiled.local_bytes
        widths = self.compiled.parameter_bits(self.name)
        parameters = (
            int(a).to_bytes(n // 8, "little") for a, n in zip(arguments, widths, strict=True)
        )
        for at, data in (
            (
                first["c[0x0]"] + (0x210 if self.compiled.arch >= 90 else 0x160) // 4,
                b"".join(parameters),
            ),
            (first["c[0x2]"], section(self.compiled.cubin, f".nv.constant2.{self.name}")),
        ):
            rows[at : at + len(data) // 4] = np.frombuffer(data, "<u4")[:, None]
        return rows

    def _run(self, warp, limit):
        last = np.zeros(1, np.int32)
        pointers = (array.ctypes.data for array in (self._code, self.counts, warp))
        if fault := _run_warp()(*pointers, limit, last.ctypes.data):
            line = self.lines[last[0]]
            where = ", from ".join(f"{file}:{number}" for file, number in line.source)
            kind = UnknownInstruction if b"unknown" in fault else Fault
            raise kind(f"{fault.decode()}: {line} ({where})")


def _aligned_like(rows):
    memory = np.empty(rows.nbytes + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][: rows.nbytes].view(rows.dtype).reshape(rows.shape)
