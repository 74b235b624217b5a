"""The record that a run file keeps of each call that wrote to it."""

import platform
import sys
from datetime import UTC, datetime
from typing import Any

from gpusearch.version import __version__

_LIBRARIES = ("numpy", "numba", "h5py", "cupy", "distributed")


def new_session() -> dict[str, Any]:
    return {"started": datetime.now(UTC).isoformat(timespec="seconds"), "versions": versions()}


def versions() -> dict[str, str]:
    """Those of gpusearch, Python and the libraries that are in use."""
    loaded = {name: getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES}
    used = {name: str(version) for name, version in loaded.items() if version}
    return {"gpusearch": __version__, "python": platform.python_version(), **used}
