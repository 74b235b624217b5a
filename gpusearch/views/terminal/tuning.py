"""What tuning found, in words."""

from collections.abc import Mapping
from typing import Any

from gpusearch.tuning.visits import FURTHEST
from gpusearch.words import counted, flag


def verdict(result: Mapping[str, Any], from_defaults: bool) -> str:
    old = "the defaults" if from_defaults else "the knobs that it began with"
    if not result["complete"]:
        return (
            f"Stopped early. These are the best knobs so far, and were not checked against {old}."
        )
    if result["distance"] == FURTHEST:
        return (
            f"No gain is sure, so these are {old}. Too few different games or near misses turned "
            "up to compare any knobs."
        )
    gain, low, high = (_figure(result[key]) for key in ("gain", "gain_low", "gain_high"))
    ratio = f"{gain} times ({low} to {high}, a 95% interval)"
    if result["games_per_second_before"] == 0 == result["distance"]:  # so there is no upper end
        ratio = f"at least {low} times (the lower end of a 95% interval)"
    if distance := result["distance"]:
        near = f"within {counted(distance, 'piece')} of a game"
        measured = f"came {near} {ratio} as often as {old}. Games were too rare to compare"
    else:
        before, after = (_figure(result[f"games_per_second_{k}"]) for k in ("before", "after"))
        measured = f"found games {ratio} as fast as {old}: {after} a second, against {before}"
    if result["improved"]:
        return f"On fresh seeds, these knobs {measured}."
    return f"No gain is sure, so these are {old}. On fresh seeds, the best others {measured}."


def as_flags(knobs: Mapping[str, Any]) -> str:
    return " ".join(
        flag("no_" * (not value) + name) if isinstance(value, bool) else f"{flag(name)} {value}"
        for name, value in knobs.items()
    )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
