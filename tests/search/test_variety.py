"""Weights that make refill faster must not make its games more alike."""

import gpusearch
from tests.search.variety import agreeing_squares, move_uses, shared_by_two

GAMES = 1000


def test_games_with_no_symmetry_are_as_varied_as_the_first_releases():
    """Two of those agreed on 107.2 squares, and shared 0.97 moves."""
    games = gpusearch.run(family="C1", games=GAMES, seed=1, backend="cpu")
    assert agreeing_squares(games.boards()) < 108
    assert shared_by_two(move_uses(games), GAMES) < 0.97
