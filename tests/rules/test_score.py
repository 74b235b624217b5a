"""Scores and bonuses, on games small enough to check by eye."""

import pytest

from gpusearch.errors import InputError
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.score import Score, colours_of_players, score
from tests.formats.samples import played

TWO_PIECES = {"colours": 1, "max_size": 2}


@pytest.mark.parametrize(
    ("variant", "squares"), [("classic", 89), ("duo", 89), ("junior", 88), ("trigon", 110)]
)
def test_each_square_in_hand_costs_a_point(variant, squares):
    assert score(played(variant=variant), 0) == Score(-squares, 0, True)


@pytest.mark.parametrize(
    ("moves", "setup", "expected"),
    [
        (["a20,b20"], 0, Score(-1, 2, True)),
        (["a20,b20", "c19"], 0, Score(20, 3, True)),
        (["a20", "b19,c19"], 0, Score(15, 3, True)),
        (["a20,b20", "c19"], 1, Score(20, 3, True)),
        (["a20,b20", "c19"], 2, Score(15, 3, False)),
        (["a20", "b19,c19"], 2, Score(15, 3, True)),  # the single square can only have opened
    ],
)
def test_bonuses(moves, setup, expected):
    assert score(played(*((0, m) for m in moves), setup=setup, **TWO_PIECES), 0) == expected


def test_a_single_square_that_others_hang_on_was_not_last():
    moves = (0, "a20,b20"), (0, "c19"), (0, "d18,e18,f18")
    position = played(*moves, setup=3, colours=1, max_size=3, without="V3")
    assert score(position, 0) == Score(15, 6, True)


def test_junior_has_no_bonus():
    position = played((0, "e10"), (0, "f9"), variant="junior", colours=1, max_size=1)
    assert score(position, 0) == Score(0, 2, True)


def test_players():
    assert colours_of_players(ruleset(), 2) == [(0, 2), (1, 3)]
    assert colours_of_players(ruleset(), 3) == colours_of_players(ruleset("trigon3"), 3)
    with pytest.raises(InputError, match="for 3 players"):
        colours_of_players(ruleset("trigon3"), 2)
