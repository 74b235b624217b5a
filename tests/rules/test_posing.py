"""Problems: their defaults, their constraints, and the reasons for which they are refused."""

import json
from dataclasses import replace

import pytest

from gpusearch.errors import InputError
from gpusearch.rules.legality import in_turn_order
from gpusearch.rules.posing import pose
from gpusearch.rules.problem import Problem
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.verdict import objections
from tests.formats.samples import perfect, played, read

RULES_OPTIONS = ("variant", "board", "colours", "max_size", "without")


def problem(**options):
    rules = ruleset(**{name: options.pop(name) for name in RULES_OPTIONS if name in options})
    return pose(rules, **options)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"board": "18x19"}, "Too few squares: the pieces cover 356, .* 342"),
        ({"hole": range(100, 145)}, "Too few squares"),
        ({"board": "19x19", "family": "D2"}, "Too few squares"),  # both axes must stay empty
        ({"hole": [2, 22, 40, 41, 42]}, "pieces of blue cover 89, .* walls them in on 4"),
        ({"hole": range(160, 180)}, "pieces of blue and yellow cover 178, .* on 160"),
        ({"hole": "disc", "colours": 1}, "walls them in"),
        ({"board": "18x20", "family": "C4"}, "turn of 90 degrees, which the 18x20 board"),
        ({"family": "C3"}, "turn of 120 degrees"),
        ({"colours": 3, "family": "C2"}, "start squares of 3 colours"),
        ({"variant": "duo", "family": "Cs"}, "start squares of 2 colours"),
        ({"hole": [50], "family": "C2"}, "hole does not have the symmetry of C2"),
        ({"opener": "L5,P,W,1", "family": "C4"}, "openers differ"),
        ({"opener": "L5,P,L5,P", "family": "Cs"}, "openers differ"),
        ({"hole": [0]}, "Blue's start square, a20, is blocked"),
        ({"start": played((0, "a1"))}, "Green's start square, a1, is blocked"),
        ({"family": "diagonal"}, "15 of the 21 pieces have no diagonal symmetry"),
        ({"family": "C5"}, "no family 'C5'"),
        ({"opener": "X"}, "X cannot open"),
        ({"opener": "Q"}, "no piece 'Q'"),
        ({"opener": "L5,P"}, "one for each of the 4 colours"),
        ({"opener": "L5", "max_size": 4}, "not among the pieces"),
        ({"opener": "L5", "start": played((0, "a20"))}, "cannot open with L5"),
        ({"opener": "1", "monomino_last": True}, "both open the game and come last"),
        ({"without": "1", "monomino_last": True}, "does not play it"),
        ({"start": played((0, "a20"), (0, "b20,c20"))}, "start position is illegal"),
        ({"start": played((0, "a20"), (2, "t1,s1")), "family": "C2"}, "not have the symmetry"),
        ({"start": played((0, "j10")), "hole": "disc"}, "covers the hole at j10"),
        ({"start": played((0, "a20")), "pieces": "1"}, "Blue has no 1 left"),
        ({"board": "2x2", "colours": 1, "max_size": 1, "hole": "central"}, "no central hole"),
        ({"hole": "ring"}, "no hole 'ring'"),
        ({"board": "25x20"}, "2 to 24 squares"),
        ({"board": "twenty"}, "not a board size"),
        ({"variant": "duo", "board": "20x20"}, "belong to its 14x14 board"),
        ({"variant": "duo", "colours": 3}, "1 to 2 colours"),
        ({"variant": "nexos"}, "no variant 'nexos'"),
        ({"max_size": 1, "without": "1"}, "No piece is left"),
    ],
    ids=str,
)
def test_refusals(options, reason):
    with pytest.raises(InputError, match=reason):
        problem(**options)


@pytest.mark.parametrize(
    ("options", "family"),
    [
        ({}, "C4"),
        ({"variant": "XL"}, "C4"),
        ({"board": "19x19"}, "C4"),
        ({"board": "18x20"}, "D2"),
        ({"colours": 2}, "C2"),
        ({"colours": 3}, "C1"),
        ({"opener": "L5,P,L5,P"}, "C2"),
        ({"opener": "L5,P,P,L5"}, "Cs"),
        ({"opener": "l5,p,w,1"}, "C1"),
        ({"hole": [50]}, "C1"),
        ({"start": played()}, "C1"),
        ({"variant": "To Go"}, "C2"),
        ({"variant": "trigon"}, "C2"),
        ({"variant": "trigon3"}, "C3"),
    ],
    ids=str,
)
def test_the_default_family_is_the_first_allowed(options, family):
    posed = problem(**options)
    assert posed.family == family
    assert Problem.from_json(json.loads(json.dumps(posed.to_json()))) == posed


def test_the_disc_is_the_44_squares_nearest_the_centre():
    distance = {s: (s // 20 - 9.5) ** 2 + (s % 20 - 9.5) ** 2 for s in range(400)}
    assert problem(hole="disc").blocked == set(sorted(distance, key=distance.get)[:44])
    assert problem(hole="disc", board="19x19").blocked == {161, 179, 180, 181, 199}


def test_a_wall_that_a_colour_can_cross_or_live_behind_is_allowed():
    assert problem(hole=[2, 21, 40], max_size=2).blocked == {2, 21, 40}
    assert problem(hole=range(180, 200)).blocked == set(range(180, 200))


def test_a_start_position_is_closed_under_the_family():
    posed = problem(start=played((0, "a20,b20")), family="C4")
    images = played((0, "a20,b20"), (1, "t20,t19"), (2, "t1,s1"), (3, "a1,a2"))
    assert posed.presets == images.moves


def test_a_puzzle_adds_only_its_pieces():
    posed = problem(start=played((0, "a20")), pieces="b:L5,P yellow:2")
    assert list(map(posed.to_place, range(4))) == [["L5", "P"], ["2"], [], []]
    assert posed.turns.tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("options", "objection"),
    [
        ({"opener": "U,Z5,Y,P"}, "green does not open with P"),
        ({"hole": [21, 22]}, "the hole is covered at c19"),
        ({"hole": "central"}, "not one hole at the centre"),
        ({"monomino_last": True}, "blue does not end with its single square"),
        ({"start": played((0, "b19"))}, "start position has moved"),
    ],
    ids=str,
)
def test_each_constraint_is_checked(options, objection):
    game = in_turn_order(perfect())
    met = problem(opener="U,Z5,Y,F", hole=game.empty(), start=replace(game, moves=game.moves[:9]))
    assert list(objections(met, game)) == []
    assert objection in next(objections(problem(family="C1", **options), game))


def test_a_central_hole_touches_no_side():
    options = {"board": "3x3", "max_size": 2, "without": "1", "family": "C1"}
    ring = read("BBY\nG.Y\nGRR\n", max_size=2, without="1")
    assert list(objections(problem(hole="central", **options), in_turn_order(ring))) == []
    notch = read("BB.Y\nG..Y\nG.RR\n", max_size=2, without="1")
    posed = replace(problem(**options | {"board": "4x3"}), central_hole=True)
    assert "not one hole" in next(objections(posed, in_turn_order(notch)))
