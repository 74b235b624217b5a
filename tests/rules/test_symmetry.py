"""Boards, pieces and their symmetries."""

from itertools import product

import numpy as np
import pytest

from gpusearch.rules.constraints.pieces import possible_openers
from gpusearch.rules.constraints.squares import without_diagonal_symmetry
from gpusearch.rules.legality import faults, in_turn_order
from gpusearch.rules.posing import pose
from gpusearch.rules.position import Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.symmetry import FAMILIES, QUARTER_TURN, lattice_symmetries, square_map
from gpusearch.rules.verdict import objections
from tests import referee
from tests.formats.samples import BOARDS, FLAT_VARIANTS, perfect, random_game


def test_the_pieces_are_all_polyominoes_of_up_to_five_squares():
    grown = [{((0, 0),)}]
    while len(grown) < 5:
        grown.append(
            {
                referee.shape({*cells, (y + dy, x + dx)})
                for cells in grown[-1]
                for (y, x), (dy, dx) in product(cells, referee.EDGES)
                if (y + dy, x + dx) not in cells
            }
        )
    rules = ruleset()
    ours = [referee.shape({(y, x) for y, x, _ in p.marks}) for p in rules.variant.pieces]
    assert sorted(ours) == sorted(set().union(*grown))
    assert len(rules.placements.shapes) == 91
    assert set(rules.hand) - set(possible_openers(rules)) == {"X"}


def test_fifteen_of_the_21_pieces_have_no_diagonal_symmetry():
    symmetric = set()
    for piece in ruleset().variant.pieces:
        picture = np.array(
            [[c == "#" for c in row.ljust(5, ".")] for row in piece.picture.split("/")]
        )
        picture = picture[:, picture.any(axis=0)]
        if any(np.array_equal(form, form.T) for form in (picture, picture[::-1])):
            symmetric.add(piece.name)
    assert symmetric == {"1", "V3", "O", "V5", "W", "X"}
    lacking = without_diagonal_symmetry(ruleset())
    assert (len(lacking), set(lacking)) == (15, set(ruleset().hand) - symmetric)


@pytest.mark.parametrize(
    ("options", "count"), [({}, 8), ({"board": "18x20"}, 4), ({"variant": "trigon3"}, 12)]
)
def test_symmetries_keep_neighbours_and_pieces(options, count):
    rules = ruleset(**options)
    board, table = rules.board, rules.placements
    maps = {s: to for s in lattice_symmetries(board) if (to := square_map(board, s))}
    assert len({tuple(to.values()) for to in maps.values()}) == count
    for symmetry, to in maps.items():
        for near, square in product((board.beside, board.diagonal), board.squares):
            assert {to[other] for other in near[square]} == set(near[to[square]])
        images = table.images(symmetry)
        assert np.array_equal(np.sort(images), np.arange(len(table)))
        for n in range(0, len(table), 97):
            assert set(table.squares_of(images[n])) == {to[s] for s in table.squares_of(n)}


def test_a_quarter_turn_is_clockwise():
    board = ruleset().board
    assert board.name(square_map(board, QUARTER_TURN)[board.square("b20")]) == "t19"


@pytest.mark.parametrize(
    ("family", "free"), [("C4", (0,)), ("D2", (0,)), ("C2", (0, 1)), ("Cs", (0, 1))]
)
def test_only_free_colours_are_searched(family, free):
    assert pose(ruleset(), family).free_colours == free


@pytest.mark.parametrize(
    ("board", "families"),
    [("C1", "C1"), ("Cs", "Cs C1"), ("C2", "C2 C1"), ("D2", "D2 C2 Cs C1"), ("C4", "C4 C2 C1")],
)
def test_a_game_solves_the_families_whose_symmetry_it_has(board, families):
    assert referee.family(BOARDS[board]) == board
    game = in_turn_order(perfect(board))
    names = [name for name in FAMILIES if name in BOARDS]
    solved = [name for name in names if not list(objections(pose(game.rules, name), game))]
    assert solved == families.split()


@pytest.mark.parametrize("variant", FLAT_VARIANTS)
def test_the_image_of_a_legal_position_is_legal(variant):
    game = random_game(variant)
    for image in pose(game.rules).images:
        moved = Position(game.rules, tuple(map(image.of, game.moves)))
        assert list(faults(moved, turns=False)) == []
