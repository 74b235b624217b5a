"""How long a launch lasts: long beside its overhead, and short for Ctrl-C and a watchdog."""

LAUNCH_SECONDS = 0.05
FIRST_ALLOWANCE = 256  # steps for each slot
_MOST_GROWTH, _MOST_ALLOWANCE = 8, 2**24


def growth(seconds: float) -> float:
    """By how much to lengthen a launch that took this long."""
    return min(LAUNCH_SECONDS / max(seconds, 1e-6), _MOST_GROWTH)


def next_allowance(allowance: int, seconds: float, used_up: bool) -> int:
    """A launch that ran out of work says nothing about how long its allowance would last."""
    factor = growth(seconds) if used_up else min(growth(seconds), 1)
    return min(max(round(allowance * factor), 1), _MOST_ALLOWANCE)
