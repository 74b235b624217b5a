"""One CPU thread as a `Processor`."""

import platform
from collections.abc import Callable
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpusearch.engines.engine import numba_kernel
from gpusearch.jit import is_cached
from gpusearch.jobs.job import Job
from gpusearch.rules.ruleset import Ruleset

_CACHE_LINE = 64


class CpuBuffer:
    def __init__(self, items: NDArray[Any]) -> None:
        # Whole cache lines of its own: vectors load faster, and no other thread writes there.
        memory = np.zeros(items.nbytes + 2 * _CACHE_LINE, np.uint8)
        start = -memory.ctypes.data % _CACHE_LINE
        self.items = memory[start : start + items.nbytes].view(items.dtype)
        if items.view(np.uint8).any():  # untouched pages cost no memory
            self.write(items)

    def read(self, count: int | None = None, first: int = 0) -> NDArray[Any]:
        return self.items[first : None if count is None else first + count].copy()

    def read_field(self, *path: str) -> NDArray[Any]:
        return np.array(reduce(lambda items, name: items[name], path, self.items))

    def send(self, count: int) -> Callable[[], NDArray[Any]]:
        return lambda: self.items[:count]

    def write(self, items: NDArray[Any], first: int = 0) -> None:
        self.items[first : first + len(items)] = items


class CpuKernel:
    slots = 1

    def __init__(self, function: Callable[..., None]) -> None:
        self._function = function

    def launch(self, slots: int, *buffers: Any) -> None:
        self._function(*(buffer.items for buffer in buffers))


class CpuProcessor:
    backend = "cpu"

    def __init__(self) -> None:
        self.label = _model()

    def buffer(self, items: NDArray[Any]) -> CpuBuffer:
        return CpuBuffer(items)

    def kernel(self, name: str, rules: Ruleset, tables: Any) -> CpuKernel:
        return CpuKernel(numba_kernel(name))  # numba tells the lattice from the arguments' types

    def cohort_kernel(self, name: str, rules: Ruleset, tables: Any) -> CpuKernel:
        return CpuKernel(partial(numba_kernel("cohort"), numba_kernel(name)))


def is_compiled(job: Job) -> bool:
    """Whether a worker for this job will start at once, as far as can be told beforehand."""
    return is_cached(numba_kernel(job.engine.kernel), job.engine.tables_type(job.problem.rules))


@cache
def _model() -> str:
    info = Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
