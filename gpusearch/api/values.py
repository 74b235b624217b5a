"""Values as Python's users write them: 1e6 is a count too, and 1 a piece."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

from gpusearch.devices.choice import read_gpu_numbers
from gpusearch.errors import InputError
from gpusearch.jobs.settings import is_whole


def whole(name: str, value: Any, least: int = 1, most: int = 10**18) -> int | None:
    if value is None:
        return None
    if not is_whole(value) or not least <= value <= most:
        raise InputError(f"{name} is a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def seconds(value: Any) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"time is a number of seconds above 0, not {value!r}.")
    return float(value)


def text(value: Any, between: str = ",") -> str | None:
    """What the command line would be given, for a name, a number or several of them."""
    if value is None or isinstance(value, str):
        return value
    return between.join(map(str, value)) if isinstance(value, Iterable) else str(value)


def gpu_numbers(value: Any) -> tuple[int, ...] | None:
    if value is None:
        return None
    if (numbers := read_gpu_numbers(str(text(value)))) is None:
        raise InputError(f"devices is a list of GPU numbers such as [0, 2], not {value!r}.")
    return numbers
