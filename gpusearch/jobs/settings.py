"""The knobs of the search, each declared once. The command line and the run file follow this."""

from dataclasses import Field, asdict, dataclass, field, fields
from numbers import Integral
from typing import Any

from gpusearch.errors import InputError

MAX_BUDGET = 10**15


def _knob(help: str, *, among: tuple[str, ...] | range | type[bool], only: str = "") -> Any:
    """`only` names the one strategy that the knob affects."""
    return field(default=None, metadata={"help": help, "among": among, "only": only})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to search. A knob left at None gets the value that suits the problem."""

    strategy: str | None = _knob("How to search.", among=("auto", "backtrack", "refill"))
    budget: int | None = _knob("Steps before a restart gives up.", among=range(1, MAX_BUDGET + 1))
    balance_openers: bool | None = _knob(
        "Let restarts take the possible openers in rotation.", among=bool
    )
    piece_order: str | None = _knob("Which pieces go down first.", among=("largest", "shuffled"))
    placement_order: str | None = _knob(
        "Which placement of a piece is tried first.", among=("snug", "random"), only="backtrack"
    )

    def __post_init__(self) -> None:
        for knob in fields(self):
            if (value := getattr(self, knob.name)) is not None:
                object.__setattr__(self, knob.name, _checked(knob, value))

    def chosen(self) -> dict[str, Any]:
        """The knobs that have a value."""
        return {name: value for name, value in asdict(self).items() if value is not None}


def _checked(knob: Field[Any], value: Any) -> Any:
    among, option = knob.metadata["among"], "--" + knob.name.replace("_", "-")
    if isinstance(among, tuple):
        if str(value).lower() not in among:
            raise InputError(f"{option} is one of {', '.join(among)}, not {value!r}.")
        return str(value).lower()
    if isinstance(among, range):
        whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
        if not whole or int(value) not in among:
            raise InputError(
                f"{option} is a whole number from {among[0]} to {among[-1]:,}, not {value!r}."
            )
        return int(value)
    return bool(value)
