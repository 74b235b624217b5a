"""Scores: -1 for each square in hand, +15 for going out, or +20 with the single square last."""

from typing import NamedTuple

from gpusearch.rules.cubes import stacking
from gpusearch.rules.legality import in_turn_order
from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.position import Position

GOING_OUT = 15
SINGLE_SQUARE_LAST = 20


class Score(NamedTuple):
    points: int
    squares: int  # placed
    certain: bool  # False if the unknown order of the moves could make it 20 instead of 15


def score(position: Position, colour: int) -> Score:
    """One colour's score in a legal position."""
    rules = position.rules
    squares = len(position.covered(colour))
    if rules.is_3d:
        return Score(stacking.points(position, colour), squares, True)
    in_hand = sum(rules.sizes[name] for name in position.unplaced(colour))
    if in_hand or not rules.variant.bonus:
        return Score(-in_hand, squares, True)
    played = [move for move in position.moves[position.setup :] if move.colour == colour]
    # With no order on record, take the one that keeps the single square longest.
    moves = played or [move for move in in_turn_order(position).moves if move.colour == colour]
    single_last = position.piece(moves[-1]) == MONOMINO
    if single_last and (played or len(moves) == 1):
        return Score(SINGLE_SQUARE_LAST, squares, True)
    return Score(GOING_OUT, squares, not single_last)
