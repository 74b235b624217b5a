"""Which processors a search runs on."""

import os
from collections.abc import Callable, Sequence

from gpusearch.backends.processor import Processor
from gpusearch.errors import GpusearchError, InputError

BACKENDS = ("auto", "cpu", "cuda")
MAX_THREADS = 1024


def choose_processors(
    backend: str = "auto",
    threads: int | None = None,
    devices: Sequence[int] | None = None,
    say: Callable[[str], None] = lambda message: None,
) -> list[Processor]:
    """One processor for each GPU or, on the CPU, for each thread."""
    from gpusearch.backends.cpu.processor import CpuProcessor

    backend = backend.lower()
    if backend not in BACKENDS:
        raise InputError(f"--backend is one of {', '.join(BACKENDS)}, not {backend[:40]!r}.")
    if backend == "cuda" or devices:
        raise GpusearchError("No GPU is usable. Use --backend cpu.")
    return [CpuProcessor() for _ in range(threads or usable_cpus())]


def usable_cpus() -> int:
    """How many CPUs this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
