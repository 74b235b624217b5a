"""The check on games of Blokus 3D. It shares no code with the search.

The search looks at a stack as it grows. This asks of the finished stack when each cube was filled.
"""

import numpy as np
from numpy.typing import NDArray

from gpusearch.jobs.job import Job
from gpusearch.rules.contact import structure_of
from gpusearch.rules.lattices.cube import FACES
from gpusearch.rules.problem import Problem

_BLOCK = 1024  # games at a time
_NEVER = 127


def solves_3d(job: Job, numbers: object, games: NDArray[np.integer]) -> NDArray[np.bool_]:
    """For each game, whether it plays every piece by the rules. Any restart may give it."""
    problem, games = job.problem, games.reshape(-1, len(job.problem.turns))
    verdicts = np.asarray((games < len(problem.rules.placements)).all(axis=1))
    known = np.flatnonzero(verdicts)
    for first in range(0, len(known), _BLOCK):
        block = known[first : first + _BLOCK]
        verdicts[block] = _are_legal(problem, games[block])
    return verdicts


def _are_legal(problem: Problem, games: NDArray[np.integer]) -> NDArray[np.bool_]:
    rules, board, table = problem.rules, structure_of(problem.rules), problem.rules.placements
    hand = [number for number, name in enumerate(rules.sizes) if name in rules.hand]
    by_round = table.piece[games].reshape(len(games), -1, rules.colours)
    legal = (np.sort(by_round, axis=1).swapaxes(1, 2) == hand).all(axis=(1, 2))

    # By game, move and cube of its piece: its place in a box with a margin of empty cubes.
    box = np.add(board.shape, 2)
    margined = np.arange(box.prod()).reshape(box)[1:-1, 1:-1, 1:-1].ravel()
    cubes = table.squares[games]
    places = margined[cubes] + box.prod() * np.arange(len(games))[:, None, None]
    move = np.arange(games.shape[1], dtype=np.int8)[:, None]
    when = np.full(len(games) * box.prod(), _NEVER, np.int8)
    when[places] = move
    legal &= (when[places] == move).all(axis=(1, 2))  # or else two moves share a cube

    near = np.stack(
        [when[places + step] for step in FACES @ np.array([box[1] * box[2], box[2], 1])]
    )
    on_floor, earlier = cubes < board.area, near < move
    legal &= (on_floor | (near[0] <= move)).all(axis=(1, 2))
    attached = (earlier & (near % rules.colours == move % rules.colours)).any(axis=(0, 3))
    opens = on_floor.any(axis=2) & (earlier.any(axis=(0, 3)) | (move.T == 0))
    return np.asarray(legal & np.where(rules.colours > move.T, opens, attached).all(axis=1))
