"""A job of Blokus 3D as arrays, and the state of one restart."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.jobs.job import Job
from gpusearch.rules.contact import structure_of
from gpusearch.rules.lattices.cube import FACES, MAX_CUBES
from gpusearch.rules.lattices.polycubes import POLYCUBES, cube_placements
from gpusearch.rules.ruleset import COLOUR_NAMES

Numbers = NDArray[np.int64]

# Cubes are renumbered from 1, without those outside the structure. 0 stands for all of those.
OUTSIDE = 0
# What a cube holds is a bit: one for each colour, and SOLID for the floor, walls and ceiling.
COLOURS = 2 ** len(COLOUR_NAMES) - 1
SOLID = COLOURS + 1

# The score of a placement, in hundredths of a touching face.
_HEIGHT_COST = 150  # for each layer that its middle is above the floor
_URGENCY = {"2": -1500, "I3": -700, "V3": -1000, "I4": 200, "O": 100, "L4": -100}

_MOVES = len(COLOUR_NAMES) * len(POLYCUBES)
STATE = np.dtype(
    [
        ("number", np.uint64),
        ("steps", np.int64),
        ("depth", np.int64),
        ("deepest", np.int64),
        ("held", np.int64, len(COLOUR_NAMES)),  # a bit for each piece
        # For each move: how often it has been tried, its noise, and the rank of its latest try.
        ("tried", np.int64, _MOVES + 1),
        ("salts", np.int64, _MOVES + 1),
        ("ranks", np.int64, _MOVES + 1),
        ("game", np.uint16, _MOVES),
        ("deepest_game", np.uint16, _MOVES),
        ("cubes", np.uint8, MAX_CUBES + 1),
    ],
    align=True,
)


class Tables(NamedTuple):
    seed: np.uint64
    budget: int
    tries: int
    noise: int
    colours: int
    moves: int
    hand: int
    is_exact: bool  # no cube may stay empty
    beside: Numbers  # by cube and face; the first face is the lowest
    starts: Numbers  # `by_cube[starts[c] : starts[c + 1]]` are the placements whose first cube is c
    by_cube: Numbers
    # By placement:
    piece: Numbers
    size: Numbers
    cubes: Numbers
    supports: Numbers
    merit: Numbers  # the part of its score that never changes


def cube_tables(job: Job) -> Tables:
    problem, rules, settings = job.problem, job.problem.rules, job.settings
    board = structure_of(rules)
    table = cube_placements(board)
    renumbered = np.full(board.size + 1, OUTSIDE)
    renumbered[list(board.squares)] = 1 + np.arange(len(board.squares))
    beside = [[-1] * len(FACES)]
    for z, y, x in map(board.cube, board.squares):
        near = (board.at(z + a, y + b, x + c) for a, b, c in FACES)
        beside.append([-1 if other is None else other for other in near])
    cubes = renumbered[table.squares]
    by_cube = np.argsort(cubes[:, 0], kind="stable")
    layers = np.where(
        np.arange(cubes.shape[1]) < table.size[:, None], table.squares // board.area, 0
    )
    urgency = np.array([_URGENCY.get(name, 0) for name in rules.sizes])
    assert settings.budget and settings.tries and settings.placement_noise is not None
    return Tables(
        seed=np.uint64(job.seed),
        budget=settings.budget,
        tries=settings.tries,
        noise=settings.placement_noise,
        colours=rules.colours,
        moves=len(problem.turns),
        hand=sum(1 << n for n, name in enumerate(rules.sizes) if name in rules.hand),
        is_exact=problem.spare == 0,
        beside=renumbered[beside],
        starts=np.searchsorted(cubes[by_cube, 0], np.arange(len(beside) + 1)),
        by_cube=by_cube,
        piece=table.piece,
        size=table.size,
        cubes=cubes,
        supports=renumbered[table.supports],
        merit=urgency[table.piece] - _HEIGHT_COST * layers.sum(axis=1) // table.size,
    )
