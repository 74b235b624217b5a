import pytest

from gpusearch.backends.cuda import source
from gpusearch.backends.cuda.failures import GpuError
from gpusearch.backends.cuda.installation import load_cupy
from gpusearch.backends.cuda.processor import CudaProcessor
from tests.cuda.emulator.machine import emulated_processor


@pytest.fixture
def real_gpu():
    """The first GPU, without the self-check: a GPU that errs must fail tests, not skip them."""
    try:
        cupy = load_cupy()
    except GpuError as error:
        pytest.skip(f"no GPU: {error.cause}")
    if not cupy.is_available():
        pytest.skip("no GPU: CUDA lists none")
    return CudaProcessor(cupy, 0)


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
