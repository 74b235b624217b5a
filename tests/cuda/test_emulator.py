"""The emulator computes what CUDA specifies, and catches what a GPU would let slip."""

import numpy as np
import pytest

from gpusearch.errors import GpusearchError
from tests.cuda.cases import ANY_PROBLEM
from tests.cuda.emulator.fake_cupy import Device
from tests.cuda.emulator.machine import emulated_processor

SLOTS = 5
VALUES = np.random.default_rng(1).integers(0, 2**64, (SLOTS, 32), np.uint64)
LANES = np.arange(32)
LOW = VALUES.astype(np.uint32)


def launched(processor, values=VALUES):
    data = processor.buffer(values.ravel())
    processor.kernel("toy", *ANY_PROBLEM).launch(SLOTS, data)
    return data.read().reshape(SLOTS, -1)


def for_all(values):
    return np.broadcast_to(values[:, None], VALUES.shape)


def each(function):
    return np.array([[function(int(value)) for value in row] for row in VALUES], np.uint64)


INTRINSICS = {
    "__shfl_sync(ALL, mine, 3 * lane + 1)": VALUES[:, (3 * LANES + 1) % 32],
    "__shfl_sync(ALL, unsigned(mine), 5, 8)": LOW[:, LANES // 8 * 8 + 5],
    "__shfl_up_sync(ALL, mine, 2)": VALUES[:, np.where(LANES < 2, LANES, LANES - 2)],
    "__shfl_down_sync(ALL, mine, 3)": VALUES[:, np.where(LANES > 28, LANES, LANES + 3)],
    "__shfl_xor_sync(ALL, mine, 9)": VALUES[:, LANES ^ 9],
    "__ballot_sync(ALL, mine & 1)": for_all((LOW & 1) @ (1 << LANES)),
    "__any_sync(ALL, mine % 40 == 0)": for_all((VALUES % 40 == 0).any(axis=1)),
    "__reduce_add_sync(ALL, unsigned(mine))": for_all(LOW.sum(axis=1, dtype=np.uint32)),
    "__reduce_max_sync(ALL, unsigned(mine))": for_all(LOW.max(axis=1)),
    "unsigned(__reduce_min_sync(ALL, int(mine)))": for_all(LOW.view("i4").min(axis=1).view("u4")),
    "__reduce_or_sync(ALL, 1u << mine % 32)": for_all(np.bitwise_or.reduce(1 << LOW % 32, axis=1)),
    "__popcll(mine)": each(int.bit_count),
    "__ffsll(mine)": each(lambda value: (value & -value).bit_length()),
    "__clz(unsigned(mine) & 3)": each(lambda value: 32 - (value & 3).bit_length()),
    "__brev(unsigned(mine))": each(lambda value: int(f"{value % 2**32:032b}"[::-1], 2)),
    "__umulhi(unsigned(mine), 1000)": each(lambda value: value % 2**32 * 1000 >> 32),
}


def test_intrinsics(gpu, toy):
    if gpu.runtime.getDeviceProperties(0)["major"] < 8:
        pytest.skip("no GPU with warp reductions")
    size = VALUES.size
    toy("\n".join(f"(&mine)[{size * n}] = {call};" for n, call in enumerate(INTRINSICS, start=1)))
    found = launched(gpu, np.stack([VALUES] * (1 + len(INTRINSICS)))).reshape(-1, SLOTS, 32)
    for result, (call, expected) in zip(found[1:], INTRINSICS.items(), strict=True):
        assert result.tolist() == expected.astype(np.uint64).tolist(), call


SWAP = "shared[warp][lane] = lane; {} mine = shared[warp][31 - lane];"
FIRST = "__device__ unsigned first(unsigned x) { return __shfl_sync(~0u, x, 0); }"
BUGS = {
    "divergent shuffle": ("none", "if (lane % 2) mine = __shfl_sync(ALL, mine, 1);", "divergence"),
    "early exit": ("none", "if (lane == 7) return;\n __syncwarp();", "divergence"),
    "partial mask": ("none", "mine = __ballot_sync(1, 1);", "partial mask"),
    "endless loop": ("none", "while (__any_sync(ALL, 1)) {}", "watchdog"),
    "global overflow": ("sanitizers", "(&mine)[1] = 0;", "heap-buffer-overflow"),
    "shared overflow": ("sanitizers", "shared[warp][33 + lane] = 0;", "out of bounds"),
    "shift by 32": ("sanitizers", "mine = 1u << (lane + 1);", "shift exponent 32"),
    "no barrier": ("races", SWAP.format(""), "race"),
    "a shuffle for a barrier": ("races", SWAP.format("first(0);"), "reads what another has"),
    "rival stores": ("races", "shared[warp][0] = lane;", "overwrites another lane's"),
    "every lane adds": ("races", "data[32 * slot] += 1;", "reads what another has"),
    "rival warps": ("races", "if (lane == 0) data[0] += 1;", "another warp"),
    "one helper, two callers": ("races", "mine = lane % 2 ? first(1) : 1 + first(2);", "diverg"),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught(toy, bug):
    checks, body, report = BUGS[bug]
    toy(body, FIRST)
    with pytest.raises(GpusearchError, match=report):
        launched(emulated_processor(checks=checks, watchdog=1000))


@pytest.mark.parametrize("checks", ["sanitizers", "races"])
def test_sound_sharing_passes(toy, checks):
    agree = "shared[warp][40] = 1; mine *= shared[warp][40];"
    toy(SWAP.format("__syncwarp();") + agree + "atomicOr(&shared[0][50], 1u);")
    assert (launched(emulated_processor(checks=checks)) == 31 - LANES).all()


@pytest.mark.parametrize("body", [SWAP.format(""), "mine = shared[warp][lane];"])
def test_lane_orders_disagree_on_a_race_or_on_unset_memory(toy, body):
    toy(body)
    forward, backward = (launched(emulated_processor(reverse=order)) for order in (False, True))
    assert (forward != backward).any()


def test_counters(toy):
    toy("shared[warp][2 * lane] = __shfl_sync(ALL, 1, 0); __syncwarp(); shared[warp][lane] = 0;")
    device = Device(checks="banks")
    launched(emulated_processor(device))
    assert device.counted == (SLOTS, SLOTS, SLOTS)
