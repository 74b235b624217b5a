"""How much of this machine is ours."""

import os


def usable_cpus() -> int:
    """How many CPUs this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spare_cpus() -> int:
    """For checking games. One is left to the thread that stores them, for which all others wait."""
    return max(usable_cpus() - 1, 1)
