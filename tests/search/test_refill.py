"""Borrowing, the first fill and the front. Gains are in steps, which no hardware changes."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import gpusearch
from gpusearch.engines.common import layout as k
from gpusearch.engines.local.defaults import finding_weights, tuned
from gpusearch.engines.local.tables import job_tables
from gpusearch.jobs.settings import Settings
from gpusearch.rules.posing import pose
from gpusearch.rules.ruleset import ruleset
from tests.cuda.cases import SMALL, job

EAGER = {"borrowing": 100, "borrow_penalty": 0, "small_lifts": 100}


def run(**options):
    return gpusearch.run(**{"family": "C1", "seed": 1, "backend": "cpu", **options})


def squares(rows):
    return {(y, x) for y, x in product(range(24), repeat=2) if rows[y] >> x + k.MARGIN & 1}


@pytest.mark.parametrize(
    "without",
    [
        {"borrowing": 0},
        {"outward_pull": 0, "first_corner_bonus": 155, "first_elbow_room": 50},
    ],
    ids=["borrowing", "the first fill"],
)
def test_a_game_takes_more_steps_without(without):
    assert run(restarts=1000, knobs=without).steps > 1.1 * run(restarts=1000).steps


def test_the_front_finds_more_games_on_a_tight_board():
    tight = {"board": "19x19", "restarts": 6, "budget": 400_000}
    assert run(**tight).games >= 5
    assert run(**tight, front_cost=0).games == 0


def test_given_pieces_and_openers_are_neither_borrowed_nor_lifted():
    start = run(games=1)[0].after(60)
    found = run(start=start, games=20, knobs=EAGER)
    assert found.games == 20
    assert all(set(start.moves) <= set(game.moves) for game in found)
    opened = run(opener="V3,2,1,I4", games=20, knobs=EAGER)
    assert {tuple(move.piece for move in game.moves[:4]) for game in opened} == {
        ("V3", "2", "1", "I4")
    }


@pytest.mark.parametrize(
    ("rules", "options", "has_front"),
    [
        ({"board": "19x19"}, {"family": "C1"}, True),
        ({}, {"family": "C1", "hole": "disc"}, True),
        ({}, {"family": "C1", "hole": "central"}, True),
        ({}, {"family": "C1"}, False),
        ({"board": "16x23"}, {"family": "C1"}, False),
        ({"board": "19x19"}, {"family": "C2"}, False),
        ({"board": "15x18", "colours": 3}, {"family": "C1"}, False),
    ],
)
def test_which_problems_get_a_front(rules, options, has_front):
    assert ("front_cost" in finding_weights(pose(ruleset(**rules), **options))) == has_front


def test_asking_for_a_front_brings_its_other_knobs():
    settings = job("refill", family="C2", knobs={"front_cost": 200, "front_end": 90}).settings
    assert (settings.front_cost, settings.front_end) == (200, 90)
    assert settings.front_saving == tuned("front")["front_saving"]


@pytest.mark.parametrize("board", ["19x19", "24x24", "24x15"])
@pytest.mark.parametrize("end", [0, 60])
def test_the_front_always_has_squares_to_aim_at(board, end):
    knobs = {"front_cost": 100, "front_end": end}
    work = job("refill", {"board": board}, family="C1", knobs=knobs)
    (tables,) = job_tables(work, range(0))
    last, width, usable = tables["last_level"], tables["front_width"], squares(tables["usable"])
    behind = [squares(rows) for rows in tables["fronts"][: last + width + 1]]
    assert behind[0] == set()
    assert all(behind[level] < behind[level + width] <= usable for level in range(last + 1))
    assert 0 <= len(usable - behind[last]) - work.problem.spare - end <= 3
    assert np.all(tables["most_gaps"] <= work.problem.spare)


def test_a_central_hole_is_reserved_at_first_and_need_not_end_as_the_disc():
    options = {**SMALL, "hole": "central"}
    knobs = {"front_cost": 300, "front_end": 10, "front_small": 100}
    work = job("refill", SMALL, knobs=knobs, family="C1", hole="central")
    (tables,) = job_tables(work, range(0))
    reserved = squares(tables["reserved"])
    assert len(reserved) == work.problem.spare
    assert not reserved & squares(tables["opening"]["empty"])
    holes = [
        {*map(tuple, np.argwhere(board < 0))}
        for board in run(**options, games=3, knobs=knobs).boards()
    ]
    assert len(holes) == 3
    assert any(hole != reserved for hole in holes)


def test_small_openers_do_not_hold_up_the_front():
    knobs = {"front_cost": 300, "front_end": 10, "front_small": 30, "budget": 10**5}
    assert run(**SMALL, hole="central", opener="V3", restarts=8, knobs=knobs).games


@pytest.mark.parametrize(("board", "family"), [("21x21", "C4"), ("22x22", "C2"), ("20x22", "D2")])
def test_the_reserved_squares_have_the_symmetry_of_the_family(board, family):
    """Otherwise a piece's image lies on one, and a second piece does after the release."""
    options = {"family": family, "hole": "central", "knobs": {"front_cost": 364}}
    work = job("refill", {"board": board}, **options)
    (tables,) = job_tables(work, range(0))
    point = work.problem.rules.board.point
    reserved = {s for s in work.problem.usable if point(s) in squares(tables["reserved"])}
    assert len(reserved) > work.problem.spare - 8
    for image in work.problem.images:
        assert {image.squares[square] for square in reserved} == reserved


@pytest.mark.parametrize(
    ("rules", "hole", "has_front"), [({}, "central", False), ({"board": "19x19"}, None, True)]
)
def test_a_resumed_job_of_revision_1_keeps_its_weights(rules, hole, has_front):
    weights = tuned("central" if hole else "tight")
    today = job("refill", rules, family="C1", hole=hole)
    renewed = replace(today, settings=Settings(strategy="refill", **weights), revision=1).renewed()
    assert renewed.is_current
    assert renewed.settings.chosen().items() >= weights.items()
    assert renewed.settings.borrowing
    assert bool(renewed.settings.front_cost) == has_front
