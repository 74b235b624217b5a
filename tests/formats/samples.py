"""Positions for the tests of formats, pictures and rules."""

import random
from functools import cache

from gpusearch.formats.reading import parse_positions
from gpusearch.rules.legality import legal_moves, to_play
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import ruleset
from tests.support import DATA

FLAT_VARIANTS = ("classic", "duo", "junior", "trigon", "trigon3")
# One perfect game of each family, found by bench/baseline/refill.c.
BOARDS = dict(
    zip(
        ("C1", "Cs", "C2", "D2", "C4"),
        (board.split() for board in (DATA / "perfect_boards.txt").read_text().split("\n\n")),
        strict=True,
    )
)
ROWS = BOARDS["C1"]


def text(rows):
    return "".join(f"{row}\n" for row in rows)


def read_all(content, **hints):
    return list(parse_positions(content.encode() if isinstance(content, str) else content, **hints))


def read(content, **hints):
    (position,) = read_all(content, **hints)
    return position


def perfect(family="C1"):
    return read(text(BOARDS[family]))


def move(rules, colour, names):
    return Move(colour, tuple(sorted(map(rules.board.square, names.split(",")))))


def played(*moves, setup=0, **options):
    """The position after moves such as (0, "a20,b20")."""
    rules = ruleset(**options)
    return Position(rules, tuple(move(rules, *each) for each in moves), setup)


@cache
def random_game(variant, seed=0):
    """Legal moves at random until nobody has one."""
    position, dice = Position(ruleset(variant)), random.Random(seed)
    while (colour := to_play(position)) is not None:
        position = position.after(dice.choice(legal_moves(position, colour)))
    return position
