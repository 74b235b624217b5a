"""With this folder on its path, a process gets the GPUs that EMULATED_GPUS lists as its CuPy."""

import json
import os
import sys

from tests.cuda.emulator.fake_cupy import Device, FakeCupy

sys.modules[__name__] = FakeCupy([Device(**gpu) for gpu in json.loads(os.environ["EMULATED_GPUS"])])
