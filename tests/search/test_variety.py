"""Weights that make refill faster must not make its games more alike."""

from collections import Counter

import numpy as np

import gpusearch

GAMES = 1000


def shared_by_two(uses):
    return sum(count * (count - 1) for count in uses) / (GAMES * (GAMES - 1))


def test_games_with_no_symmetry_are_as_varied_as_the_first_releases():
    """Two of those agreed on 107.2 squares, and shared 0.97 moves."""
    games = gpusearch.run(family="C1", games=GAMES, seed=1, backend="cpu")
    squares = games.boards().reshape(GAMES, -1).T
    assert sum(shared_by_two(np.unique(each, return_counts=True)[1]) for each in squares) < 108
    assert shared_by_two(Counter(move for game in games for move in game.moves).values()) < 0.97
