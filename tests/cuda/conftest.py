import ctypes
from contextlib import suppress

import pytest

from gpusearch.devices.cuda import source
from gpusearch.devices.cuda.installation import DRIVER_LIBRARY, load_cupy
from gpusearch.devices.cuda.processor import CudaProcessor
from tests.cuda.emulator.machine import emulated_processor
from tests.cuda.sass.program import UnknownInstruction
from tests.support import unavailable


def gpu_count():
    """How many GPUs the driver itself lists, whatever the state of CuPy."""
    count = ctypes.c_int()
    with suppress(OSError, AttributeError):
        driver = ctypes.CDLL(DRIVER_LIBRARY)
        if not driver.cuInit(0):
            driver.cuDeviceGetCount(ctypes.byref(count))
    return count.value


@pytest.fixture
def real_gpu():
    """The first GPU, without the self-check: a GPU that errs must fail tests, not skip them."""
    if not gpu_count():
        pytest.skip("no GPU: the NVIDIA driver is absent, or lists none")
    cupy = load_cupy()  # with a GPU at hand, a broken CuPy is a failure
    return CudaProcessor(cupy, 0)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except UnknownInstruction as unknown:
        unavailable(f"this NVRTC is too new for tests/cuda/sass: {unknown}")


@pytest.fixture(params=["emulated", pytest.param("real", marks=pytest.mark.gpu)])
def gpu(request):
    return request.getfixturevalue("real_gpu") if request.param == "real" else emulated_processor()


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Makes `toy.cu` the only kernel, with the given body."""
    monkeypatch.setattr(source, "FOLDER", tmp_path)

    def write(body, helpers=""):
        (tmp_path / "toy.cu").write_text(
            f"""#include "layout.cuh"
            {helpers}
            extern "C" __global__ void toy(unsigned long long* data, unsigned slots) {{
                const unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32, ALL = ~0u;
                const unsigned slot = blockIdx.x * WARPS_PER_BLOCK + warp;
                if (slot >= slots) return;
                __shared__ unsigned shared[WARPS_PER_BLOCK][64];
                unsigned long long& mine = data[32 * slot + lane];
                {body}
            }}"""
        )

    return write
