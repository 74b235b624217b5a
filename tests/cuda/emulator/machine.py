"""Emulated GPUs for any test.

processor = emulated_processor(reverse=True)               # a Processor
install(monkeypatch, Device(), Device(delay=0.1))          # for `invoke` and the Python API
gpusearch("run", ..., env=environment({}, {"delay": 0.1}))  # for a child process
"""

import json
import os
import shutil
import sys

from gpusearch.devices.cuda import installation
from gpusearch.devices.cuda.processor import CudaProcessor
from tests.cuda.built import BUILT
from tests.cuda.emulator import program
from tests.cuda.emulator.fake_cupy import Device, FakeCupy
from tests.support import ROOT, unavailable
from tests.support import program as find_program


def emulated_processor(device=None, edit=lambda source: source, **fields):
    """The shipped launcher on `device`, or on a new one with these fields."""
    _need_a_toolchain()
    return CudaProcessor(FakeCupy([device or Device(**fields)], edit), 0)


def install(monkeypatch, *devices, driver=13000, edit=lambda source: source):
    """Give this process a driver and a CuPy with `devices`, until the test ends."""
    cupy = FakeCupy(devices, edit)
    monkeypatch.setattr(installation, "DRIVER_LIBRARY", str(_driver(driver)))
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    return cupy


def environment(*devices, driver=13000):
    """The environment of a child process with `devices`, each a dict of a Device's fields."""
    paths = [program.HERE / "site", ROOT, *filter(None, [os.environ.get("PYTHONPATH")])]
    return driver_environment(driver) | {
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "EMULATED_GPUS": json.dumps(devices),
    }


def driver_environment(version=13000):
    """The environment of a child process whose driver tells its version and does nothing else."""
    return os.environ | {"LD_LIBRARY_PATH": str(_driver(version).parent)}


def _driver(version):
    _need_a_toolchain()
    text = f'extern "C" int cuDriverGetVersion(int* version) {{ *version = {version}; return 0; }}'
    built = program.gxx("-shared", "-fPIC", text=text)
    library = BUILT / f"driver-{version}" / "libcuda.so.1"
    library.parent.mkdir(exist_ok=True)
    if not library.exists():
        os.replace(shutil.copy(built, f"{library}.{os.getpid()}"), library)  # noqa: PTH105
    return library


def _need_a_toolchain():
    if sys.platform != "linux":  # on macOS, `g++` is clang, and the linker and loader differ
        unavailable("the emulator needs Linux")
    find_program("g++")
