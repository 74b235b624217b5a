"""Find, count and study perfect games of Blokus.

>>> import gpusearch
>>> for game in gpusearch.find_games(gpusearch.Problem(family="C1"), games=3):
...     print(game)

The names in `__all__` are the public interface. Every module below this one may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

from gpusearch.errors import GpusearchError, InputError
from gpusearch.version import __version__

if TYPE_CHECKING:
    from gpusearch.api import Game, Problem, Run, find_games, open_run, run

__all__ = [
    "Game",
    "GpusearchError",
    "InputError",
    "Problem",
    "Run",
    "__version__",
    "find_games",
    "open_run",
    "run",
]


def __getattr__(name: str) -> Any:
    # numpy, numba and h5py are slow to import, and `gpusearch --help` needs none of them.
    if name in __all__:
        return getattr(importlib.import_module("gpusearch.api"), name)
    raise AttributeError(f"module 'gpusearch' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
