"""Positions for the tests of formats, pictures and rules."""

import random
from functools import cache

import numpy as np

from gpusearch.jobs.batch import ROW, Batch, Outcome
from gpusearch.jobs.job import Job
from gpusearch.jobs.settings import Settings
from gpusearch.rules.legality import in_turn_order, legal_moves, to_play
from gpusearch.rules.posing import pose
from gpusearch.rules.position import Move, Position
from gpusearch.rules.ruleset import ruleset
from gpusearch.store.writer import RunWriter
from gpusearch.tasks.find import Find
from tests.support import DATA, parse_positions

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


def numbered(position):
    """The placements of a finished game, in turn order."""
    return [position.rules.placements.find(m.squares) for m in in_turn_order(position).moves]


def write_run(path, games, problem=None, best=None):
    """A run file that holds these placements, unchecked, as restarts 0, 2, 4 and so on."""
    settings = Settings(balance_openers=False)
    job = Job.new(Find(), problem or pose(ruleset(), "C1"), settings, seed=7)
    rows = np.zeros(2 * len(games) + 1, ROW)
    rows["number"], rows["outcome"][:-1:2] = np.arange(len(rows)), Outcome.SOLVED
    placements = np.array(games, np.uint16).reshape(len(games), len(job.problem.turns))
    with RunWriter(path) as writer:
        writer.begin(job)
        writer.add(job, Batch(rows, placements, best=best))
        writer.fold()
    return path
