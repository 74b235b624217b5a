"""NVRTC compiles every shipped kernel, for every supported architecture, into lean code."""

import numpy as np
import pytest

from gpusearch.backends.cuda.source import kernel_names, kernel_source
from gpusearch.backends.slots import SlotWorker, kernel_name
from tests.cuda.cases import CASES
from tests.cuda.emulator.machine import emulated_processor
from tests.cuda.nvrtc import ARCHITECTURES, LATTICES, compiled


def test_the_search_kernels_are_found():
    assert {"backtrack", "refill", "walk"} <= set(kernel_names())


@pytest.mark.parametrize("lattice", LATTICES)
@pytest.mark.parametrize("name", kernel_names())
def test_no_spills_no_local_memory_and_half_occupancy(name, lattice):
    for arch in ARCHITECTURES:
        kernel = compiled(kernel_source(name, lattice), arch)
        assert "warning" not in kernel.log, kernel.log
        assert kernel.spilled_bytes == kernel.local_bytes == 0, kernel.log
        assert kernel.occupancy >= 0.5, kernel.log
        *pointers, slots = kernel.parameter_bits(name)
        assert (set(pointers), slots) == ({64}, 32)


def test_local_memory_would_be_noticed(toy):
    toy("int a[999] = {}; a[data[0] % 999] = lane; mine = a[mine % 999];")
    assert compiled(kernel_source("toy", "square"), 86).local_bytes >= 4 * 999


@pytest.mark.parametrize("case", ["C4 backtrack", "C4 refill", "walk"])
def test_the_launcher_passes_what_the_ptx_declares(case, monkeypatch):
    job, processor, passed = CASES[case](), emulated_processor(), []
    monkeypatch.setattr(processor.cupy.RawKernel, "__call__", lambda *call: passed.append(call[3]))
    SlotWorker(job, processor)
    name = kernel_name(job)
    declared = compiled(kernel_source(name, "square"), 86).parameter_bits(name)
    assert all(isinstance(argument, np.unsignedinteger) for argument in passed[0])
    assert [8 * argument.itemsize for argument in passed[0]] == declared
