"""The settings that suit a problem. `bench/defaults.py` finds the weights in `tuned.json`."""

import json
from dataclasses import fields
from functools import cache
from operator import truediv
from pathlib import Path
from typing import Any

from gpusearch.errors import InputError
from gpusearch.jobs.settings import Settings
from gpusearch.rules.lattices.square import Square
from gpusearch.rules.problem import Problem
from gpusearch.rules.room import edge_counts
from gpusearch.rules.ruleset import Ruleset, unused_corners
from gpusearch.rules.variants import VARIANTS
from gpusearch.words import flag

TUNED = Path(__file__).with_name("tuned.json")
_LOOSE = 0.25  # the share of spare squares above which variety matters more than speed
_LOOSE_OWN_SET = 0.4  # the same for other sets, whose large pieces pack less tightly
_PACKED = 0.025  # the share of spare squares up to which a front pays
_FRONT_SQUARES = 300  # and the least squares to cover
# Knobs that turn something on, and the others that it then needs.
DEPENDENT_KNOBS = {
    "borrowing": ("borrow_penalty",),
    "front_cost": ("front_saving", "front_aim", "front_small", "front_end"),
}
_CROWDED = 0.7  # the share of a board's edges above which a lone colour is short of room


def settled(
    settings: Settings, problem: Problem, weights: dict[str, int], strategy: str = "refill"
) -> Settings:
    """`settings` with a value for every knob that its strategy reads.

    `strategy` serves where no knob calls for one, and `weights` where that is refill. Raises
    InputError for a knob that the strategy does not read.
    """
    chosen = settings.chosen()
    needs = {k.name: k.metadata["only"] for k in fields(Settings) if k.metadata["only"]}
    needs = {knob: needed for knob, needed in needs.items() if knob in chosen}
    if chosen.get("strategy", "auto") == "auto":
        chosen["strategy"] = max(needs.values(), key="refill".__eq__, default=strategy)
    for knob, needed in needs.items():
        if needed != chosen["strategy"]:
            raise InputError(
                f"{flag(knob)} belongs to --strategy {needed}, and this search uses "
                f"{chosen['strategy']}."
            )
    if chosen.get("spare_corners") == "empty" and (corners := _corners_to_cover(problem)):
        raise InputError(
            f"The cover asks for {problem.rules.board.names(corners)}, which --spare-corners "
            "empty would keep empty. Use --spare-corners free."
        )
    usual: dict[str, Any] = {
        "balance_openers": False,
        "piece_order": "largest",
        "spare_corners": "empty" if _can_spare_corners(problem) else "free",
    }
    if chosen["strategy"] == "backtrack":
        usual |= tuned("backtrack") | {"placement_order": "snug"}
        if chosen.get("placement_order") == "random":  # the article's search tries them all
            usual |= {"tries": 10_000, "awkwardness": 0}
    else:
        for switch, knobs in DEPENDENT_KNOBS.items():
            if chosen.get(switch):
                usual |= {knob: tuned("front")[knob] for knob in knobs}
        usual |= weights
        if problem.covered and not problem.central_hole:  # other weights were tuned without strays
            usual["stray_cost"] = tuned("cover")["stray_cost"]
    return Settings(**(usual | chosen))


def finding_weights(problem: Problem) -> dict[str, int]:
    """Refill's weights where any game will do."""
    profile = special_profile(problem) or ("pinwheel" if len(problem.images) == 4 else "roomy")
    if profile not in ("tight", "full", "duel", "central"):
        return tuned(profile)
    if _suits_a_front(problem):
        return tuned("front round a central hole" if profile == "central" else "front")
    return tuned(profile) | tuned("borrow where games are rare")


def _suits_a_front(problem: Problem) -> bool:
    """With symmetry, fewer pieces or more room, the gaps are soon gone all at once."""
    is_whole = len(problem.free_colours) == 4 and not problem.is_completion
    is_packed = problem.central_hole or problem.spare <= _PACKED * len(problem.usable)
    return is_whole and is_packed and problem.needed >= _FRONT_SQUARES


def special_profile(problem: Problem) -> str | None:
    """The name under which refill was tuned for problems like this, unless it is ordinary."""
    if problem.has_toy_board:
        return "easy"
    if problem.central_hole:
        return "central"
    if problem.rules.colours == 1 and truediv(*edge_counts(problem, 0)) > _CROWDED:
        return "solo"
    if problem.spare >= _loose_share(problem.rules) * len(problem.usable):
        return "easy"
    if problem.rules.board.lattice == "triangle":
        return "triangles"
    if problem.covered and problem.spare and problem.rules.colours != 2:
        return "cover"
    if problem.is_tight:
        return "duel" if problem.rules.colours == 2 else "tight" if problem.spare else "full"
    return None


@cache
def tuned(profile: str) -> dict[str, int]:
    weights: dict[str, int] = json.loads(TUNED.read_text())[profile]
    return weights


def _loose_share(rules: Ruleset) -> float:
    is_published = any(rules.variant.pieces == each.pieces for each in VARIANTS.values())
    return _LOOSE if is_published else _LOOSE_OWN_SET


def _corners_to_cover(problem: Problem) -> frozenset[Square]:
    return problem.must_cover & unused_corners(problem.rules) - problem.given.covered()


def _can_spare_corners(problem: Problem) -> bool:
    rules = problem.rules
    if (
        rules.variant.starts
        or problem.presets
        or problem.central_hole
        or _corners_to_cover(problem)
    ):
        return False
    return 0 < len(problem.usable & unused_corners(rules)) <= problem.spare
