"""Walks: each restart is a chain of perfect games from one origin, and yields its last."""

from typing import Any

from gpusearch.errors import InputError
from gpusearch.rules.constraints import objections
from gpusearch.rules.legality import faults, in_turn_order
from gpusearch.rules.position import Position
from gpusearch.rules.problem import Problem
from gpusearch.rules.ruleset import COLOUR_NAMES


def walk_from(origin: Position, problem: Problem, minimise_symmetry: bool) -> dict[str, Any]:
    """The `extra` of a walk's job. Raises InputError unless `origin` solves `problem`."""
    rules = origin.rules
    for fault in faults(origin):
        raise InputError(f"A walk starts from a perfect game, but {fault.message}.")
    for colour in range(rules.colours):
        if held := origin.unplaced(colour):
            raise InputError(
                f"A walk starts from a perfect game, but {COLOUR_NAMES[colour]} has not played "
                f"{', '.join(held)}. Complete the position with `gpusearch run --start`."
            )
    if minimise_symmetry and not (
        rules.board.lattice == "square" and rules.board.width == rules.board.height
    ):
        raise InputError(
            f"--minimise-symmetry measures a quarter turn, which the {rules.board} board does not "
            "have. Leave it out."
        )
    if minimise_symmetry and problem.family != "C1":
        raise InputError(f"--minimise-symmetry cannot keep --family {problem.family}.")
    game = in_turn_order(origin)
    for objection in objections(problem, game):
        raise InputError(
            f"The first game must have the walk's --family and --hole, but {objection}."
        )
    placements = [rules.placements.find(move.squares) for move in game.moves]
    return {"origin": placements, "minimise_symmetry": minimise_symmetry}
