"""What the fast check knows of a problem. All of it comes from the board's neighbour lists."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.jobs.job import Job
from gpusearch.jobs.leads import NO_PIECE, leads
from gpusearch.rules.board import Board, Square
from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.problem import Image, Problem, rings

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.uint16]

EDGE, CORNER = 1, 2  # how two squares touch
# A move's label is COLOUR_STEP * its colour + its place among that colour's moves, from 1.
COLOUR_STEP = 64
MAX_COLOURS = 256 // COLOUR_STEP
EMPTY = 0  # the label on a square that no move covers
_LANES = 128  # loops over a multiple of this many squares run on whole vectors


class Scope(NamedTuple):
    """The moves to examine, and where their overlaps show."""

    moves: Numbers
    places: Numbers  # by square: one for all the squares that are its images; 0 if it is its own
    room: int  # more than any place, in whole vectors
    needed: int  # the places that the moves cover


class CheckTables(NamedTuple):
    squares: Numbers  # by placement; a small piece repeats some
    cells: tuple[int, ...]  # the columns of `squares`; numba knows a tuple's length, and unrolls
    pieces: Bytes  # by placement
    labels: Bytes  # by move
    moves: Numbers  # by label
    pinned: Bytes  # by move: the piece that it must be, or NO_PIECE
    leads: Bytes  # as `jobs.leads` gives them
    hands: Bytes  # by piece * MAX_COLOURS + colour: how many copies
    steps: NDArray[np.int64]  # each difference between the numbers of two squares that touch
    touches: Bytes  # by step and square: EDGE, CORNER or 0
    starts: Bytes  # by colour and square: CORNER on a start square
    blocked: Numbers
    presets: Numbers  # a colour and a placement for each
    images: Numbers  # by symmetry, the identity apart, and placement
    image_moves: Numbers  # by symmetry and move: the move of the image's colour in that round
    whole: Scope
    free: Scope  # the colours whose images make up the others
    middle: Numbers  # none unless the hole must be central
    inner: Bytes  # by square: whether it is clear of the sides
    hole: int  # the squares that a finished game leaves empty


@lru_cache(maxsize=4)
def check_tables(job: Job) -> CheckTables:
    problem, rules = job.problem, job.problem.rules
    board, table, names = rules.board, rules.placements, list(rules.sizes)
    turns, images = problem.turns.tolist(), problem.images[1:]
    labels = [COLOUR_STEP * c + turns[: move + 1].count(c) for move, c in enumerate(turns)]
    moves = np.zeros(256, np.uint16)
    moves[labels] = range(len(labels))
    image_labels = [
        COLOUR_STEP * image.colours[colour] + label % COLOUR_STEP
        for image in images
        for colour, label in zip(turns, labels, strict=True)
    ]
    steps, touches = _touches(board)
    presets = [(move.colour, table.find(move.squares)) for move in problem.presets]
    hands = [*problem.hands, *[()] * (MAX_COLOURS - rules.colours)]
    led = job.kind in ("search", "sweep")
    return CheckTables(
        squares=_numbers(table.squares),
        cells=tuple(range(table.squares.shape[1])),
        pieces=table.piece.astype(np.uint8),
        labels=np.array(labels, np.uint8),
        moves=moves,
        pinned=_pinned(problem, names),
        leads=np.ascontiguousarray(leads(job)) if led else np.zeros((1, 0, 0), np.uint8),
        hands=np.array([hand.count(name) for name in names for hand in hands], np.uint8),
        steps=steps,
        touches=touches,
        starts=np.array([_marked(board, squares, CORNER) for squares in rules.starts]),
        blocked=_numbers(sorted(problem.blocked)),
        presets=_numbers(presets).reshape(-1, 2),
        images=_numbers([table.images(each.symmetry) for each in images]).reshape(-1, len(table)),
        image_moves=moves[image_labels].reshape(-1, len(turns)),
        whole=_scope(problem, problem.images[:1], range(rules.colours)),
        free=_scope(problem, problem.images, problem.free_colours),
        middle=_numbers(next(iter(rings(rules))) if problem.central_hole else []),
        inner=_marked(board, set(board.squares) - board.rim, 1),
        hole=len(board.squares) - problem.needed,
    )


def _scope(problem: Problem, images: Sequence[Image], colours: Iterable[int]) -> Scope:
    board = problem.rules.board
    places, numbers = np.zeros(board.size, np.uint16), dict[frozenset[Square], int]()
    for square in board.squares:
        orbit = frozenset(image.squares[square] for image in images)
        if len(orbit) == len(images):
            places[square] = numbers.setdefault(orbit, len(numbers) + 1)
    moves = _numbers(np.flatnonzero(np.isin(problem.turns, list(colours))))
    return Scope(moves, places, _rounded(len(numbers) + 1), problem.needed // len(images))


def _rounded(length: int) -> int:
    return -(-length // _LANES) * _LANES


def _touches(board: Board) -> tuple[NDArray[np.int64], Bytes]:
    by_step: dict[int, Bytes] = {}
    for square in board.squares:
        for touch, others in (CORNER, board.diagonal[square]), (EDGE, board.beside[square]):
            for step in (other - square for other in others):
                if step not in by_step:
                    by_step[step] = _marked(board, (), 0)
                by_step[step][square] = touch
    return np.array(list(by_step), np.int64), np.array(list(by_step.values()))


def _pinned(problem: Problem, names: list[str]) -> Bytes:
    pinned = np.full(len(problem.turns), NO_PIECE, np.uint8)
    for colour, opener in enumerate(problem.openers):
        moves = np.flatnonzero(problem.turns == colour)
        if opener:
            pinned[moves[:1]] = names.index(opener)
        if problem.monomino_last:
            pinned[moves[-1:]] = names.index(MONOMINO)
    return pinned


def _marked(board: Board, squares: Iterable[Square], mark: int) -> Bytes:
    marks = np.zeros(_rounded(board.size + 1), np.uint8)
    marks[list(squares)] = mark
    return marks


def _numbers(values: object) -> Numbers:
    return np.array(values, np.uint16, order="C")
