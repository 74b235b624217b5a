"""NVRTC compiles every shipped kernel, for old and new architectures, into lean code."""

from functools import partial

import numpy as np
import pytest

from gpusearch.devices.cuda.source import kernel_names, kernel_source
from tests.cuda.cases import ANY_PROBLEM, CASES, COUNTS, TREES, built_for, job, optimiser
from tests.cuda.emulator.machine import emulated_processor
from tests.cuda.nvrtc import ARCHITECTURES, compiled
from tests.cuda.sass.listing import disassembled, parsed
from tests.cuda.sass.profile import functions

INNER_LOOPS = {"best_two", "best_move", "find_sites", "draw_among", "is_live", "fitting"}
# Compiling is slow, so only the two searches meet every architecture here. `bench/kernels.py` has
# the registers and spills of all kernels on all.
GENERATIONS = 75, 90, 120
OPTIMISERS = {
    "optimise": partial(optimiser, "minimise holes"),
    "finish": partial(optimiser, "minimise squares", finished=True),
}
# Kernels with a layout of their own, each with a job to compile it for. The rest share bitboards.
OWN_JOBS = {"stack": CASES["3d tower"], "exhaust": TREES["6x10, exact"]}


def test_the_search_kernels_are_found():
    assert {"backtrack", "refill", "walk"} <= set(kernel_names())


def assert_lean(name, work, arch):
    source = kernel_source(name, *built_for(work))
    kernel, owners = compiled(source, arch), functions(source)
    assert "warning" not in kernel.log, kernel.log
    assert kernel.occupancy >= 0.5, kernel.log
    *pointers, slots = kernel.parameter_bits(name)
    assert (set(pointers), slots) == ({64}, 32)
    assert kernel.local_bytes <= 64, kernel.log
    if kernel.local_bytes:
        lines, _ = parsed(disassembled(kernel.cubin))
        inner = [bool(INNER_LOOPS & {owners.get(at) for at in line.source}) for line in lines]
        assert sum(inner) > 500
        # A lone instruction may carry the source line of code that the compiler has moved.
        spills = [n for n, line in enumerate(lines) if line.opcode in ("LDL", "STL")]
        assert not [lines[n].source for n in spills if inner[n] and (inner[n - 1] or inner[n + 1])]


@pytest.mark.parametrize("variant", ["classic", "trigon"])
@pytest.mark.parametrize("name", sorted({*kernel_names()} - {*OPTIMISERS, *OWN_JOBS}))
def test_half_occupancy_and_no_spill_in_an_inner_loop(name, variant):
    strategy, family = ("backtrack", None) if name == "backtrack" else ("refill", "C1")
    classic = ARCHITECTURES if name == strategy else GENERATIONS
    for arch in classic if variant == "classic" else GENERATIONS[1:]:
        assert_lean(name, job(strategy, {"variant": variant}, family=family), arch)


@pytest.mark.parametrize("variant", ["classic", "trigon"])
@pytest.mark.parametrize("name", ["refill", "smc_stage"])
def test_the_same_with_every_constraint(name, variant):
    constraints = {"family": "C1", "hole": "central", "monomino_last": True}
    assert_lean(name, job("refill", {"variant": variant}, **constraints), 90)


@pytest.mark.parametrize("name", OPTIMISERS)
def test_the_same_for_optimisers(name):
    for arch in GENERATIONS:
        assert_lean(name, OPTIMISERS[name]({}, family="C1"), arch)
    assert_lean(name, OPTIMISERS[name]({"variant": "trigon"}, family="C1"), 90)


@pytest.mark.parametrize("name", OWN_JOBS)
def test_the_same_with_a_layout_of_its_own(name):
    for arch in ARCHITECTURES:
        assert_lean(name, OWN_JOBS[name](), arch)


@pytest.mark.parametrize("case", ["pinwheels, exact", "opener and single, exact", "a packing"])
def test_the_same_for_other_trees(case):
    assert_lean("exhaust", TREES[case](), 90)


def test_the_same_when_a_count_looks_ahead():
    assert_lean("smc_stage", COUNTS["full count"](), 90)


def test_the_same_with_a_filter():
    where = "holes<9", "home>0.5", "openers=L5", "quarter_turn_match>0"
    assert_lean("backtrack", job("backtrack", extra={"where": where}), 90)


def test_local_memory_would_be_noticed(toy):
    toy("int a[999] = {}; a[data[0] % 999] = lane; mine = a[mine % 999];")
    assert compiled(kernel_source("toy", *ANY_PROBLEM), 86).local_bytes >= 4 * 999


@pytest.mark.parametrize("case", ["C4 backtrack", "C4 refill", "walk", "3d tower"])
def test_the_launcher_passes_what_the_ptx_declares(case, monkeypatch):
    work, processor, passed = CASES[case](), emulated_processor(), []
    monkeypatch.setattr(processor.cupy.RawKernel, "__call__", lambda *call: passed.append(call[3]))
    work.engine.worker(work, processor)
    name = work.engine.kernel
    declared = compiled(kernel_source(name, *built_for(work)), 90).parameter_bits(name)
    assert all(isinstance(argument, np.unsignedinteger) for argument in passed[0])
    assert [8 * argument.itemsize for argument in passed[0]] == declared
