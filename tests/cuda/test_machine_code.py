"""What NVRTC makes of the kernels gives the CPU's results, in no more instructions than before."""

import numpy as np
import pytest

from gpusearch.errors import GpusearchError
from tests.cuda import nvrtc
from tests.cuda.cases import ANY_PROBLEM, CASES, on_cpu, run
from tests.cuda.emulator.machine import emulated_processor, environment
from tests.cuda.sass.profile import profiled
from tests.cuda.sass.program import UnknownInstruction
from tests.cuda.sass.works import WORKS
from tests.support import answer, gpusearch

FEW = range(3)
# Warp instructions a step as sm_90, over so many restarts. They do not vary, but with the compiler.
COUNTED_WITH = 13, 5
CEILINGS = {
    "C4": (20, 380),
    "C1": (2, 2070),
    "Trigon": (4, 2830),
    "3D": (4, 850),
    "Walk": (1, 1070),
    "Count": (1, 3680),
    "Packing": (2, 600),
}
OTHER_COMPILERS = 1.3


def machine_code():
    return emulated_processor(arch=90, machine_code=True)


@pytest.mark.parametrize(
    "case",
    [
        "C4 backtrack",
        "sweep backtrack",
        "small trigon backtrack",
        "C1 refill",
        "a front round a central hole",
        "monomino last refill",
        "walk from symmetry",
        "filter by holes and openers",
        "optimise a match",
        "finish with few squares",
        "3d tower",
    ],
)
def test_equal_across_suspended_launches(case):
    assert run(CASES[case](), machine_code(), FEW) == on_cpu(CASES[case](), FEW)


@pytest.mark.parametrize("work", CEILINGS)
def test_instructions_a_step(work):
    restarts, ceiling = CEILINGS[work]
    profile = profiled(WORKS[work][0](), 90, restarts)
    allowed = ceiling * (1 if nvrtc.version() == COUNTED_WITH else OTHER_COMPILERS)
    assert ceiling / 2 < profile.instructions / profile.steps <= allowed


def test_instructions_a_game_with_no_symmetry():
    """Its steps may grow dearer only if they grow fewer. Revision 1 took 3.9 million a game."""
    found = on_cpu(WORKS["C1"][0](), range(2000)).values()
    steps_a_game = sum(row[0] for row, *_ in found) / sum(bool(game) for _, game, _ in found)
    assert steps_a_game * CEILINGS["C1"][1] < 3_400_000


def test_a_run_from_the_command_line_has_the_cpus_signature(tmp_path):
    profiled(WORKS["C4"][0](), 90, 1)  # an unknown instruction shows here, and not in the child
    main_job = "run", "--restarts", 40, "--seed", 1
    gpu = environment({"arch": 90, "machine_code": True})
    done = gpusearch(*main_job, "--backend", "cuda", "-o", tmp_path / "gpu.h5", env=gpu)
    assert "1 GPU" in done.stderr
    assert (
        answer(*main_job, "--backend", "cpu", "-o", tmp_path / "cpu.h5")["signature"] in done.stdout
    )


def launch():
    processor = machine_code()
    processor.kernel("toy", *ANY_PROBLEM).launch(1, processor.buffer(np.ones(32, np.uint64)))


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("(&mine)[1] = 0;", "illegal address: STG.*toy.cu"),
        ("*(unsigned*)((char*)data + mine) = 0;", "misaligned"),
    ],
)
def test_a_planted_bug_is_caught(toy, body, fault):
    toy(body)
    with pytest.raises(GpusearchError, match=fault):
        launch()


def test_an_unknown_instruction_is_no_fault_of_the_kernel(toy):
    toy("if (!mine) mine = __float_as_uint(__sinf(lane));")
    launch()
    toy("mine = __float_as_uint(__sinf(lane));")
    with pytest.raises(UnknownInstruction):
        launch()
