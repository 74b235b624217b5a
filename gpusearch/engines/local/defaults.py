"""The settings that suit a problem. `bench/tune.py` finds the weights in `tuned.json`."""

import json
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

from gpusearch.engines.cubes.defaults import settled_3d
from gpusearch.errors import InputError
from gpusearch.jobs.settings import Settings
from gpusearch.rules.problem import Problem
from gpusearch.rules.reach import dead_end
from gpusearch.rules.ruleset import ruleset, unused_corners

TUNED = Path(__file__).with_name("tuned.json")
_TIGHT = 0.04  # the share of spare squares below which every gap counts
_LOOSE = 0.25  # and above which a game comes so easily that variety matters more than speed
_TOY_SQUARES = 50  # so few to cover that a count needs no long restarts
_TOY_BOARD = 64  # squares
# An opener is hemmed in by its corner, and a cautious walk stops at the first dip in likeness. To
# change one, a walk must be long, and ready to take back some of its gains.
_AWAY_FROM_SYMMETRY = {
    "budget": 1_000_000,
    "temperature": 600,
    "window": 360,
    "order_noise": 500,
    "placement_noise": 100,
    "repeat_penalty": 80,
    "corner_bonus": 100,
    "elbow_room": 0,
}
# The values of knobs that a kind of job cannot heed, and why.
_UNHEEDED = {
    ("sweep", "balance_openers", True): "A sweep tries every opener in turn",
    ("walk", "balance_openers", True): "A walk begins with the openers of its first game",
    ("walk", "strategy", "backtrack"): "A walk lifts pieces and refills the gap",
}


def check_hole(problem: Problem) -> None:
    """Raises InputError if the hole hems a colour in, so that a search would never end.

    Toys and completions are left to the exhaustive search, whose answer is a verdict and no error.
    """
    is_provable = problem.presets or problem.is_puzzle or problem.needed <= _TOY_SQUARES
    if problem.blocked and not is_provable and (why := dead_end(problem)):
        raise InputError(f"The hole leaves no game: {why}.")


def settled(
    settings: Settings, problem: Problem, kind: str = "search", minimise_symmetry: bool = False
) -> Settings:
    """`settings` with a value for every knob that its strategy reads.

    Raises InputError for a knob that the strategy does not read.
    """
    if problem.rules.is_3d:
        return settled_3d(settings, problem.rules, kind)
    chosen = settings.chosen()
    for (refused_kind, name, value), why in _UNHEEDED.items():
        if kind == refused_kind and chosen.get(name) == value:
            raise InputError(f"{why}, so leave out --{name.replace('_', '-')}.")
    if chosen.get("strategy", "auto") == "auto":
        chosen["strategy"] = _strategy(chosen, problem, kind)
    for knob in fields(Settings):
        if knob.name in chosen and knob.metadata["only"] not in ("", chosen["strategy"]):
            option, strategy = knob.name.replace("_", "-"), knob.metadata["only"]
            raise InputError(
                f"--{option} belongs to --strategy {strategy}, and this search uses "
                f"{chosen['strategy']}."
            )
    usual: dict[str, Any] = {
        "balance_openers": False,
        "piece_order": "largest",
        "spare_corners": "empty" if _can_spare_corners(problem) else "free",
        **_tuned()[profile(problem, chosen["strategy"], kind)],
        **(_AWAY_FROM_SYMMETRY if minimise_symmetry else {}),
    }
    if chosen["strategy"] == "backtrack":
        usual["placement_order"] = "snug"
        if chosen.get("placement_order") == "random":  # the article's search tries them all
            usual |= {"tries": 10_000, "awkwardness": 0}
    return Settings(**(usual | chosen))


def profile(problem: Problem, strategy: str, kind: str = "search") -> str:
    """The name under which the weights for problems like this one were tuned."""
    if kind == "walk":
        return "walk"
    if strategy == "backtrack":
        return "backtrack"
    if _has_toy_board(problem):
        return "easy"
    if problem.central_hole:
        return "central"
    if problem.spare >= _LOOSE * len(problem.usable):
        return "easy"
    if problem.rules.board.lattice == "triangle":
        return "triangles"
    if _is_tight(problem):
        return "duel" if problem.rules.colours == 2 else "tight" if problem.spare else "full"
    return "sweep" if kind == "sweep" else "pinwheel" if len(problem.images) == 4 else "roomy"


def weighing_budget(problem: Problem) -> int:
    """Steps enough for the weights of a count's restarts to differ by a small factor only."""
    sizes = problem.rules.sizes
    squares = sum(sizes[name] for c in problem.free_colours for name in problem.to_place(c))
    budget = max(12 * squares**2, 1000)
    if is_cramped_toy(problem):  # with each further colour, fewer boards live to the last piece
        return int(budget * 3 ** (len(problem.free_colours) - 1))
    if squares <= _TOY_SQUARES:
        return budget
    if problem.central_hole or _is_tight(problem):
        return 16 * budget
    return 4 * budget if problem.rules.colours == 2 else budget


def is_cramped_toy(problem: Problem) -> bool:
    """Such a board has few games, and too little room to stir one into another."""
    return _has_toy_board(problem) and (problem.central_hole or _is_tight(problem))


def _has_toy_board(problem: Problem) -> bool:
    return len(problem.rules.board.squares) <= _TOY_BOARD


def _is_tight(problem: Problem) -> bool:
    return problem.spare < _TIGHT * len(problem.usable)


def _strategy(chosen: dict[str, Any], problem: Problem, kind: str) -> str:
    asked = {knob.metadata["only"] for knob in fields(Settings) if knob.name in chosen} - {""}
    if kind == "walk" or "refill" in asked:
        return "refill"
    constrained = problem.blocked or problem.central_hole or problem.presets
    plain = problem.rules == ruleset() and not constrained and not problem.monomino_last
    symmetric = problem.family in ("C4", "D2")
    return "backtrack" if asked or (plain and symmetric and kind == "search") else "refill"


def _can_spare_corners(problem: Problem) -> bool:
    rules = problem.rules
    if rules.variant.starts or problem.presets or problem.central_hole:
        return False
    return 0 < len(problem.usable & unused_corners(rules)) <= problem.spare


@cache
def _tuned() -> dict[str, dict[str, int]]:
    profiles: dict[str, dict[str, int]] = json.loads(TUNED.read_text())
    return profiles
