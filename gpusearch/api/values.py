"""Values as people write them, in Python or on the command line: 1e6 is a count, "5m" a time.

`--help` imports this, so it stays light.
"""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal, InvalidOperation
from numbers import Real
from pathlib import Path
from typing import Any, SupportsFloat, TypeGuard

from gpusearch.errors import InputError
from gpusearch.jobs.settings import is_whole

MAX_COUNT = 10**18
Whole = SupportsFloat | str  # 1000000, 1e6, "1e6" or one of NumPy's
_SECONDS = {"ms": 0.001, "": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_TIME_PART = r"(\d{1,12}(?:\.\d*)?(?:e\d)?|\.\d+)(ms|sec|min|[smhd]|$)"


class ArgumentError(InputError, TypeError):
    """An unknown keyword, or an object of the wrong class."""


def whole(name: str, value: Any, least: int = 1, most: int = MAX_COUNT) -> int | None:
    if value is None:
        return None
    number: Any = read_count(value) if isinstance(value, str) else value
    if not is_whole(number) or not least <= number <= most:
        raise InputError(f"{name} is a whole number from {least} to {most:,}, not {shown(value)}.")
    return int(number)


def seconds(value: Any) -> float | None:
    if value is None:
        return None
    number: Any = read_seconds(value) if isinstance(value, str) else value
    number = number.total_seconds() if isinstance(number, timedelta) else number
    is_number = isinstance(number, Real) and not isinstance(number, bool)
    if not is_number or not 0 < number < 1e300:
        raise InputError(f'time is a number of seconds, or text such as "5m", not {shown(value)}.')
    return float(number)


def truth(name: str, value: Any) -> bool:
    """Text is refused, since "no" would be true."""
    if value is not None and (isinstance(value, Iterable) or value not in (True, False)):
        raise InputError(f"{name} is True or False, not {shown(value)}.")
    return bool(value)


def is_many(value: Any) -> TypeGuard[Iterable[Any]]:
    """Text and an array without axes can be iterated in name only."""
    is_single = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_single


def text(name: str, value: Any, between: str = ",") -> str | None:
    """What the command line would be given, for a name, a number or several of them."""
    if value is None or isinstance(value, str):
        return value
    words = list(value) if is_many(value) and not isinstance(value, Mapping) else [value]
    if not all(isinstance(w, str) or (is_whole(w) and abs(int(w)) <= MAX_COUNT) for w in words):
        raise ArgumentError(f"{name} is text, as on the command line, not {shown(value)}.")
    return between.join(word if isinstance(word, str) else str(int(word)) for word in words)


def file_path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in os.fsdecode(value):
        raise ArgumentError(f"{name} is the name of a file, not {shown(value)}.")
    return Path(os.fsdecode(value))


def gpu_numbers(value: Any) -> tuple[int, ...] | None:
    if value is None:
        return None
    words = str(text("devices", value)).replace(",", " ").split()
    if not words or not all(word.isdecimal() and len(word) < 5 for word in words):
        raise InputError(f"devices is a list of GPU numbers such as 0,2, not {shown(value)}.")
    return tuple(dict.fromkeys(map(int, words)))


def shown(value: Any) -> str:
    try:
        written = " ".join(repr(value).split())
    except ValueError:  # Python refuses to write a number of thousands of digits
        return "a number so long"
    return written if len(written) <= 50 else f"{written[:47]}..."


def read_count(typed: str) -> int | None:
    """From 1000000, 1e6, 1_000_000 or 1,000,000."""
    typed = typed.strip()
    with suppress(InvalidOperation):
        number = Decimal(
            typed.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", typed) else typed
        )
        if -1e30 < number < 1e30 and number == number.to_integral_value():
            return int(number)
    return None


def read_seconds(typed: str) -> float | None:
    """From 90, 90s, 1.5m, 2h, 1d or 1h30m."""
    typed = typed.lower().replace(" ", "")
    if not re.fullmatch(f"(?:{_TIME_PART})+", typed):
        return None
    return sum(float(n) * _SECONDS[unit] for n, unit in re.findall(_TIME_PART, typed)) or None
