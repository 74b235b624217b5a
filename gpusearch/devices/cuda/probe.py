"""Which GPUs work: each must compile a kernel, launch it, and find what the CPU finds."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from gpusearch.devices.cuda.failures import USE_SPAWN, GpuError, known_remedy, summary
from gpusearch.devices.cuda.installation import install_command, load_cupy
from gpusearch.engines.processor import Processor
from gpusearch.errors import InputError
from gpusearch.jobs.job import Job

_started_in: set[int] = set()  # the process that started CUDA; a forked child inherits this


@dataclass
class Gpu:
    """What the probe found: a processor that works, or an error."""

    index: int
    name: str = "unknown"
    capability: tuple[int, int] = (0, 0)
    memory: int = 0
    processor: Processor | None = None
    error: GpuError | None = None


def probe(
    devices: Sequence[int] | None = None,
    job: Job | None = None,
    say: Callable[[str], None] = lambda message: None,
) -> list[Gpu]:
    """Try the given GPUs, or all, on the kernel of `job`. Raises GpuError if none is seen."""
    cupy = load_cupy()
    count = device_count(cupy)
    for index in devices or ():
        if index not in range(count):
            known = "only GPU 0" if count == 1 else f"GPUs 0 to {count - 1}"
            raise InputError(f"There is no GPU {index}: --devices can name {known}{_visible()}.")

    from gpusearch.devices.cuda.selfcheck import SelfCheck

    check = SelfCheck(job, say)
    return [_tried(cupy, index, check) for index in dict.fromkeys(devices or range(count))]


def device_count(cupy: Any) -> int:
    """How many GPUs there are, without opening any. Raises GpuError if there is none."""
    if _started_in - {os.getpid()}:
        raise GpuError("this process was forked after its parent had started CUDA", USE_SPAWN)
    _started_in.add(os.getpid())
    try:
        return int(cupy.cuda.runtime.getDeviceCount())  # with no GPU it raises
    except Exception as error:
        remedy = known_remedy(error) or "Check that nvidia-smi lists a GPU."
        raise GpuError(f"CUDA finds no GPU{_visible()}: {summary(error)}", remedy) from error


def _visible() -> str:
    setting = os.environ.get("CUDA_VISIBLE_DEVICES")
    return "" if setting is None else f" (CUDA_VISIBLE_DEVICES={setting!r})"


def _tried(cupy: Any, index: int, check: Callable[[Processor], bool]) -> Gpu:
    gpu = Gpu(index)
    try:
        properties = cupy.cuda.runtime.getDeviceProperties(index)
        gpu.name = properties["name"].decode(errors="replace")
        gpu.capability = properties["major"], properties["minor"]
        gpu.memory = properties["totalGlobalMem"]
        processor = _processor(cupy, index)
        if check(processor):
            gpu.processor = processor
        else:
            gpu.error = GpuError(
                f"GPU {index} ({gpu.name}) failed its self-check: its results are not the CPU's",
                "Please report this, with the output of `gpusearch doctor`.",
            )
    except Exception as error:  # a broken installation can raise anything
        cause = f"GPU {index} ({gpu.name}) cannot run the search: {summary(error)}"
        gpu.error = GpuError(cause, _remedy(error, gpu))
    return gpu


@cache
def _processor(cupy: Any, index: int) -> Processor:
    """One for each GPU, for the life of the process, as CUDA's own context is."""
    from gpusearch.devices.cuda.processor import CudaProcessor

    return CudaProcessor(cupy, index)


def _remedy(error: BaseException, gpu: Gpu) -> str:
    while error.__cause__:
        error = error.__cause__
    if remedy := known_remedy(error):
        return remedy
    if (0, 0) < gpu.capability < (7, 5):
        return f"CUDA 13 has dropped GPUs of this age. Run: {install_command(12)}"
    if hasattr(error, "status"):
        return "Check the GPU with nvidia-smi, and report this if other programs can use it."
    return f"CUDA's compiler or headers may be missing. Run: {install_command()}"
