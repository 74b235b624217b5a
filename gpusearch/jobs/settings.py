"""The knobs of the search, each declared once. The command line and the run file follow this."""

from dataclasses import Field, asdict, dataclass, field, fields
from numbers import Integral
from typing import Any

from gpusearch.errors import InputError
from gpusearch.words import flag

MAX_BUDGET = 10**15


def _knob(help: str, *, among: tuple[str, ...] | range | type[bool], only: str = "") -> Any:
    """`only` names the one strategy that the knob affects."""
    return field(default=None, metadata={"help": help, "among": among, "only": only})


def _weight(help: str, only: str = "") -> Any:
    return _knob(help, among=range(1001), only=only)


def _percentage(counted: str) -> Any:
    return _knob(f"Percentage of {counted}.", among=range(101), only="refill")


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
    spare_corners: str | None = _knob(
        "Whether corners where no colour starts stay empty, so that a board shows who began where.",
        among=("empty", "free"),
    )
    tries: int | None = _knob(
        "Placements tried at each level.", among=range(1, 10_001), only="backtrack"
    )
    first_moves: int | None = _knob(
        "Moves of each colour that feel the inward pull.", among=range(25), only="backtrack"
    )
    roaming: int | None = _percentage("patches that fall anywhere, not at a gap")
    borrowing: int | None = _percentage("steps that may move a piece from elsewhere into a gap")
    small_lifts: int | None = _percentage("steps that also lift a small piece from anywhere")
    front_aim: int | None = _percentage("patches that fall at the front")
    front_small: int | None = _percentage("the small pieces that the front may leave behind")
    front_end: int | None = _knob(
        "Squares still to cover where the front stops.", among=range(501), only="refill"
    )

    # The rest are weights, in hundredths of a square. docs/search.md says how they add up.
    order_noise: int | None = _weight("Randomness in the order of pieces.")
    awkwardness: int | None = _weight("How much sooner a piece with few orientations goes down.")
    placement_noise: int | None = _weight("Randomness in a placement's score.")
    corner_bonus: int | None = _weight("Score for each corner that meets the same colour.")
    elbow_room: int | None = _weight("Score for each corner that meets an empty square.")
    inward_pull: int | None = _weight("Score for being near the centre, early in a restart.")
    outward_pull: int | None = _knob(
        "Score for being far from the centre, late in the first fill.",
        among=range(121),
        only="refill",
    )
    first_corner_bonus: int | None = _weight("The corner bonus of the first fill.", "refill")
    first_elbow_room: int | None = _weight("The elbow room of the first fill.", "refill")
    anchor_penalty: int | None = _weight(
        "Score lost in the first fill for covering a square where a colour can attach.", "refill"
    )
    pinhole_penalty: int | None = _weight("Score lost for each lone empty square walled in.")
    window: int | None = _knob(
        "The mean side of the patch that a step clears.", among=range(100, 501), only="refill"
    )
    temperature: int | None = _weight("How readily a worse board is accepted.", "refill")
    impatience: int | None = _weight("How much sooner a piece left over goes down.", "refill")
    repeat_penalty: int | None = _weight("Score lost by going back to the same place.", "refill")
    small_discount: int | None = _weight("How much less a small piece in hand costs.", "refill")
    awkward_cost: int | None = _weight("How much more an awkward piece in hand costs.", "refill")
    frustration: int | None = _weight("How fast a piece in hand grows dearer.", "refill")
    gap_cost: int | None = _weight("Cost of each grid point on an empty square.", "refill")
    anchor_gain: int | None = _weight("Gain for each square where a colour can attach.", "refill")
    open_gain: int | None = _weight("Gain for each square that a colour may cover.", "refill")
    stray_cost: int | None = _weight(
        "Cost of each gap in a cover, or outside a central hole.", "refill"
    )
    slack: int | None = _knob(
        "How far behind a step may fall before it is dropped.", among=range(5001), only="refill"
    )
    borrow_penalty: int | None = _weight("Score lost by borrowing a piece.", "refill")
    front_cost: int | None = _weight(
        "Cost of each gap near the front, which packs the board from its rim. 0 means no front.",
        "refill",
    )
    front_saving: int | None = _knob(
        "Cost of a small piece near the front.", among=range(5001), only="refill"
    )

    def __post_init__(self) -> None:
        for knob in fields(self):
            if (value := getattr(self, knob.name)) is not None:
                object.__setattr__(self, knob.name, _checked(knob, value))

    def chosen(self) -> dict[str, Any]:
        """The knobs that have a value."""
        return {name: value for name, value in asdict(self).items() if value is not None}


def is_whole(value: Any) -> bool:
    """1e6 is a whole number, and True is not."""
    if isinstance(value, float):
        return value.is_integer()
    return isinstance(value, Integral) and not isinstance(value, bool)


def _checked(knob: Field[Any], value: Any) -> Any:
    among, option = knob.metadata["among"], flag(knob.name)
    if isinstance(among, tuple):
        if str(value).lower() not in among:
            raise InputError(f"{option} is one of {', '.join(among)}, not {value!r}.")
        return str(value).lower()
    if isinstance(among, range):
        if not is_whole(value) or int(value) not in among:
            raise InputError(
                f"{option} is a whole number from {among[0]} to {among[-1]:,}, not {value!r}."
            )
        return int(value)
    return bool(value)
