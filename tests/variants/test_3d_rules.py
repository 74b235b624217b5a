"""The rules of Blokus 3D, and its files."""

import random
from collections import Counter

import pytest

from gpusearch.errors import InputError
from gpusearch.formats.reading import read_structure
from gpusearch.formats.text import to_text
from gpusearch.rules.lattices.polycubes import POLYCUBES, orientations
from gpusearch.rules.legality import faults, legal_moves, to_play
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.rules.score import score
from tests.support import parse_positions

RULES = ruleset("3d", colours=2)
SMALL = """\
Blokus 3D, 2 colours
Layer 1
B1  B1  Y2
.   B3  Y2
Layer 2
.   Y4  Y4
-   B3  B3
"""


def played(*pieces, colours=(0, 1, 0, 1)):
    cubes = {RULES.board.name(cube): cube for cube in RULES.board.squares}
    moves = (tuple(sorted(cubes[name] for name in piece.split())) for piece in pieces)
    return Position(RULES, tuple(map(Move, colours, moves)))


def random_game(seed, rules=RULES):
    position, chance = Position(rules), random.Random(seed)
    while (colour := to_play(position)) is not None:
        position = position.after(chance.choice(legal_moves(position, colour)))
        yield position


def test_the_pieces_are_all_polycubes_of_two_to_four_cubes():
    """There are 3, 15 and 86 fixed ones: OEIS A001931."""
    forms = [form for piece in POLYCUBES for form in orientations(piece)]
    assert len(POLYCUBES) == 11 and len(set(forms)) == len(forms)
    assert Counter(map(len, forms)) == {2: 3, 3: 15, 4: 86}


@pytest.mark.parametrize(
    ("structure", "colours", "cubes"),
    [("tower", 4, 160), ("wall", 2, 66), ("steps", 3, 120), ("Pyramid", 3, 120)],
)
def test_a_structure_seats_the_colours_that_it_holds(structure, colours, cubes):
    rules = ruleset(structure=structure)
    assert (rules.colours, len(rules.board.squares)) == (colours, cubes)


@pytest.mark.parametrize(
    ("pieces", "rule"),
    [
        (["a1:1 b1:1", "c1:1 d1:1", "a1:2 b1:2 c1:2"], None),
        (["a1:1 a1:2 b1:2"], "gap"),
        (["a1:1 b1:1", "d1:1 e1:1"], "start"),
        (["a1:1 b1:1", "a1:2 b1:2"], "start"),
        (["a1:1 b1:1", "b1:1 c1:1"], "overlap"),
        (["a1:1 b1:1", "c1:1 d1:1", "c2:1 d2:1 e2:1"], "face"),
        (["a1:1 b1:1", "c1:1 d1:1", "a2:1 b2:1"], "repeat"),
        (["a1:1"], "shape"),
    ],
)
def test_the_first_broken_rule_is_named(pieces, rule):
    assert next((fault.rule for fault in faults(played(*pieces))), None) == rule


def test_a_colour_that_can_move_may_not_be_skipped():
    position = played("a1:1 b1:1", "a2:1 b2:1 c2:1", colours=(0, 0))
    assert [fault.rule for fault in faults(position)] == ["turn"]


def test_legal_moves_are_the_placements_that_break_no_rule():
    table = RULES.placements
    for position in list(random_game(1))[::4]:
        owner = {cube: move.colour for move in position.moves for cube in move.squares}
        for colour in range(2):
            held = position.unplaced(colour)
            moves = [Move(colour, table.squares_of(number)) for number in range(len(table))]
            allowed = [
                move
                for move in moves
                if not any(RULES.contact.faults(position.after(move), len(position.moves), owner))
            ]
            assert legal_moves(position, colour) == [
                move for move in allowed if position.piece(move) in held
            ]


def test_faces_seen_from_above_score_and_pieces_in_hand_cost():
    position = played("a1:1 b1:1", "c1:1 d1:1", "a1:2 b1:2 c1:2")
    assert [score(position, colour).points for colour in range(2)] == [3 - 9, 1 - 10]


@pytest.mark.parametrize("structure", ["tower", "wall", "pyramid"])
def test_layers_read_back(structure):
    *_, position = random_game(2, ruleset(structure=structure))
    assert list(parse_positions(2 * to_text(position).encode())) == [position] * 2


@pytest.mark.parametrize(
    "saved",
    [
        SMALL.lower().replace("\n", "\r\n").encode("utf-16"),
        f"Our game\n```\n{SMALL}```\n".encode(),
        SMALL.replace("Layer 2", "\n# on top\nLayer 2:").encode(),
        b'"Blokus 3D, 2 colours",,,\nLayer 1,,,\nB1,B1,Y2,\n,B3,Y2,\nLayer 2\n,Y4,Y4\n-,B3,B3\n',
    ],
)
def test_layers_as_people_save_them(saved):
    assert to_text(next(parse_positions(saved))) == SMALL


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (", 2 colours", "", "Line 1 should read"),
        ("Layer 2", "Layer 3", "Line 5 should read 'Layer 2'"),
        ("B1  B1", "B   B1", "Line 3 has 'B'"),
        (".   B3", "B3", "Line 4 has 2 cubes"),
        ("Y4", "Y5", "no cube has 4"),
        ("Y4", "R4", "R4 is not of the colours"),
        ("B1  B1", "-   B1", "stands above"),
    ],
)
def test_a_slip_in_the_layers_is_named(old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        next(parse_positions(SMALL.replace(old, new).encode()))


@pytest.mark.parametrize(
    "text",
    [
        "3 2 1\n2 0 1\n",
        "321\r\n2.1",
        "My steps,,,\n,,,\n3,2,1,\n2,,1,\n",
        'sep=;\n"3.0";2;1\n2;-;1 # a notch\n',
        "```\n3\t2\t1\n2\t0\t1\n```\n",
    ],
)
def test_heights_as_people_save_them(text, tmp_path):
    (file := tmp_path / "heights.txt").write_text(text)
    assert read_structure(file).plan == "3 2 1/2 0 1"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("#N/A,2,1\n2,0,1", "Line 1 has '#N/A'"),
        ("NaN,2,1\n2,0,1", "Line 1 has 'NaN'"),
        (",A,B\n1,2,2\n2,2,2", "Line 1 has 'A'"),
        ("3 2 1\n2 1", "Line 2 has 2 heights"),
        ("0 0", "empty"),
        ("17 1", "at most"),
    ],
)
def test_a_slip_in_the_heights_is_named(text, complaint, tmp_path):
    (file := tmp_path / "heights.txt").write_text(text)
    with pytest.raises(InputError, match=complaint):
        read_structure(file)
