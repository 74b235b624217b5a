"""What is installed: the NVIDIA driver and CuPy. Nothing here starts CUDA."""

import ctypes
import importlib
import importlib.metadata
import os
import shlex
import subprocess
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gpusearch.devices.cuda.failures import UPDATE_DRIVER, GpuError, summary

DRIVER_LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
# Each CuPy distribution, with the major version of CUDA that it needs of the driver.
_BUILDS = {"cupy-cuda13x": 13, "cupy-cuda12x": 12, "cupy-cuda11x": 11, "cupy": 0}
# CUDA 12's wheels have other names, so these outlive a change to it. CuPy loads the newest NVRTC.
_CUDA_13_WHEELS = "nvidia-cuda-nvrtc", "nvidia-cuda-runtime"


def driver_version() -> tuple[int, int] | None:
    """The newest CUDA that the driver supports. This takes microseconds where there is none."""
    version = ctypes.c_int()
    try:
        ctypes.CDLL(DRIVER_LIBRARY).cuDriverGetVersion(ctypes.byref(version))
    except (OSError, AttributeError):
        return None
    return (version.value // 1000, version.value % 1000 // 10) if version.value else None


def cupy_builds() -> dict[str, str]:
    """The version of each installed distribution of CuPy."""
    return _installed(_BUILDS)


def install_command(major: int | None = None) -> str:
    """What to type for a working CuPy: for CUDA `major`, or else for this machine."""
    builds = cupy_builds()
    major = major or _suitable_major(builds)
    # The builds share their files, so removing only one of two breaks the other.
    unwanted = [*builds] if set(builds) - {f"cupy-cuda{major}x"} else []
    if major < 13:
        unwanted += _installed(_CUDA_13_WHEELS)
    quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    pip = quoted([sys.executable, "-m", "pip"])  # a bare pip may be another environment's
    install = f'{pip} install "cupy-cuda{major}x>=14" "cuda-toolkit[nvrtc,cudart]=={major}.*"'
    return f"{pip} uninstall -y {' '.join(unwanted)} && {install}" if unwanted else install


def _suitable_major(builds: Iterable[str]) -> int:
    """A newer driver runs CuPy for CUDA 12 too, as on Colab, and other packages may need it."""
    return 12 if [*builds] == ["cupy-cuda12x"] else min((driver_version() or (13, 0))[0], 13)


def _installed(names: Iterable[str]) -> dict[str, str]:
    return {
        name: distribution.version
        for name in names
        for distribution in importlib.metadata.distributions(name=name)
    }


def load_cupy() -> Any:
    """The `cupy` module. Raises GpuError, before the slow import, if it cannot work."""
    driver = driver_version()
    if driver is None:
        raise GpuError(
            "no NVIDIA driver was found",
            "If this machine has an NVIDIA GPU, install its driver (in Docker, add --gpus all).",
        )
    supports = "the NVIDIA driver supports only CUDA {}.{}".format(*driver)
    if driver[0] < 12:
        raise GpuError(f"{supports}, and 12 is the least", UPDATE_DRIVER)
    builds, reinstall = cupy_builds(), f"Run: {install_command()}"
    if len(builds) > 1:
        raise GpuError(f"{' and '.join(builds)} are installed over each other", reinstall)
    for name in builds:
        if _BUILDS[name] > driver[0]:
            raise GpuError(f"{supports}, too old for {name}", reinstall)
    _spare_a_read_only_home()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the probe finds what matters, and says it in a line
            return importlib.import_module("cupy")
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            raise GpuError("CuPy is not installed", reinstall) from None
        raise GpuError(f"CuPy does not load ({summary(error)})", reinstall) from error


def _spare_a_read_only_home() -> None:
    """CuPy makes its cache folder as it is imported, and fails if it cannot."""
    usual = Path(os.path.expanduser("~/.cupy/kernel_cache"))  # noqa: PTH111
    nearest = next(folder for folder in (usual, *usual.parents) if os.access(folder, os.F_OK))
    if "CUPY_CACHE_DIR" not in os.environ and not (
        nearest.is_dir() and os.access(nearest, os.W_OK)
    ):
        os.environ["CUPY_CACHE_DIR"] = os.curdir  # it exists, and nothing is written to it
        os.environ["CUPY_CACHE_IN_MEMORY"] = "1"
