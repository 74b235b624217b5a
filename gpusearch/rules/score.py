"""Scores, by colour and by player. The contact rule says what counts."""

from typing import NamedTuple

from gpusearch.errors import InputError
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import Ruleset


class Score(NamedTuple):
    points: int
    squares: int  # placed
    certain: bool  # False if the unknown order of the moves could make it 20 instead of 15


def score(position: Position, colour: int) -> Score:
    """One colour's score in a legal position."""
    points, certain = position.rules.contact.points(position, colour)
    return Score(points, len(position.covered(colour)), certain)


def colours_of_players(rules: Ruleset, players: int) -> list[tuple[int, ...]]:
    """The colours whose scores add up to each player's.

    Two players take opposite colours. Three share the fourth, which counts for nobody.
    """
    if players == rules.colours or (players, rules.colours) == (3, 4):
        return [(colour,) for colour in range(players)]
    if (players, rules.colours) == (2, 4):
        return [(0, 2), (1, 3)]
    fitting = "2, 3 or 4" if rules.colours == 4 else rules.colours
    raise InputError(f"This game ({rules}) is for {fitting} players, not {players}.")
