"""How alike a run's games are, as means over all pairs of them."""

from collections import Counter

import numpy as np


def agreeing_squares(boards):
    games = len(boards)
    squares = boards.reshape(games, -1).T
    return sum(shared_by_two(np.unique(each, return_counts=True)[1], games) for each in squares)


def move_uses(games):
    return list(Counter(move for game in games for move in game.moves).values())


def shared_by_two(uses, games):
    return sum(count * (count - 1) for count in uses) / (games * (games - 1))
