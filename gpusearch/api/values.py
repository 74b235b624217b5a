"""Numbers as Python's users write them: 1e6 is a count too."""

import math
from numbers import Integral, Real
from typing import Any

from gpusearch.errors import InputError


def whole(name: str, value: Any, least: int = 1, most: int = 10**18) -> int | None:
    if value is None:
        return None
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole or not least <= value <= most:
        raise InputError(f"{name} is a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def seconds(value: Any) -> float | None:
    if value is None:
        return None
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"time is a number of seconds above 0, not {value!r}.")
    return float(value)
