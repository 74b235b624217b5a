"""What the fast check knows of a problem. All of it comes from the board's neighbour lists.

A set of squares is a row of 64-bit words, square `s` being bit `s % 64` of word `s // 64`.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpusearch.jobs.job import Job
from gpusearch.jobs.leads import NO_PIECE, leads
from gpusearch.rules.board import Board, Square
from gpusearch.rules.pieces import MONOMINO
from gpusearch.rules.placements import Placements
from gpusearch.rules.problem import Image, Problem, rings

Words = NDArray[np.uint64]
Numbers = NDArray[np.uint16]

BODY, EDGES, CORNERS = range(3)  # the squares under a placement, beside it, and diagonal to it
PIECE, FIRST_WORD, ANCHOR = range(3)  # an anchor is a placement's lowest square


class CheckTables(NamedTuple):
    masks: Words  # by placement, word from its FIRST_WORD on, and BODY, EDGES or CORNERS
    facts: Numbers  # by placement, and PIECE, FIRST_WORD or ANCHOR
    turns: Numbers  # by move: its colour
    rounds: Numbers  # by move: how many its colour has made before
    hands: Numbers  # by colour and piece: how many copies
    pinned: Numbers  # by move: the piece that it must be, or NO_PIECE
    leads: NDArray[np.uint8]  # as `jobs.leads` gives them
    starts: Words  # by colour
    blocked: Words
    presets: Numbers  # a colour and a placement for each
    image_placements: Numbers  # by symmetry and placement
    image_colours: Numbers  # by symmetry and colour
    squares: Words  # the whole board
    rim: Words
    middle: Words  # empty unless the hole must be central
    beside: Words  # by square


@lru_cache(maxsize=4)
def check_tables(job: Job) -> CheckTables:
    problem, rules = job.problem, job.problem.rules
    board, table, names = rules.board, rules.placements, list(rules.sizes)
    turns = problem.turns.tolist()
    images = _generators(problem.images)
    presets = [(move.colour, table.find(move.squares)) for move in problem.presets]
    led = job.kind in ("search", "sweep")
    return CheckTables(
        *_placement_tables(table),
        turns=_numbers(turns),
        rounds=_numbers([turns[:move].count(colour) for move, colour in enumerate(turns)]),
        hands=_numbers([[hand.count(name) for name in names] for hand in problem.hands]),
        pinned=_pinned(problem, names),
        leads=np.ascontiguousarray(leads(job)) if led else np.zeros((1, 0, 0), np.uint8),
        starts=_sets(board, rules.starts),
        blocked=_sets(board, [problem.blocked])[0],
        presets=_numbers(presets).reshape(-1, 2),
        image_placements=_numbers([table.images(i.symmetry) for i in images]).reshape(
            -1, len(table)
        ),
        image_colours=_numbers([image.colours for image in images]).reshape(-1, rules.colours),
        squares=_sets(board, [board.squares])[0],
        rim=_sets(board, [board.rim])[0],
        middle=_sets(board, [next(iter(rings(rules))) if problem.central_hole else ()])[0],
        beside=_sets(board, board.beside),
    )


@lru_cache(maxsize=4)
def _placement_tables(table: Placements) -> tuple[Words, Numbers]:
    """A placement and its neighbours lie within a few words, and only those are kept."""
    board = table.board
    itself = [(square,) for square in range(board.size)]
    near = [_sets(board, sets) for sets in (itself, board.beside, board.diagonal)]
    by_square = np.stack(near, axis=2)
    touched = [np.flatnonzero(words.any(axis=1))[[0, -1]] for words in by_square]
    lows, highs = np.array(touched).T
    first, last = lows[table.squares.T].min(axis=0), highs[table.squares.T].max(axis=0)
    words, span = by_square.shape[1], (last - first).max() + 1
    first = np.minimum(first, words - span)
    window = first[:, None] + np.arange(span)
    masks = np.zeros((len(table), span, len(near)), np.uint64)
    for squares in table.squares.T:
        masks |= by_square.reshape(-1, len(near)).take(squares[:, None] * words + window, axis=0)
    return masks, _numbers(np.column_stack([table.piece, first, table.squares.min(axis=1)]))


def _pinned(problem: Problem, names: list[str]) -> Numbers:
    pinned = np.full(len(problem.turns), NO_PIECE, np.uint16)
    for colour, opener in enumerate(problem.openers):
        moves = np.flatnonzero(problem.turns == colour)
        if opener:
            pinned[moves[:1]] = names.index(opener)
        if problem.monomino_last:
            pinned[moves[-1:]] = names.index(MONOMINO)
    return pinned


def _generators(images: Sequence[Image]) -> list[Image]:
    """The least turn and one reflection: a game that has these symmetries has the others."""
    turns = [image for image in images[1:] if not image.symmetry.flipped]
    reflections = [image for image in images if image.symmetry.flipped]
    return sorted(turns, key=lambda image: image.symmetry.degrees)[:1] + reflections[:1]


def _sets(board: Board, sets: Sequence[Iterable[Square]]) -> Words:
    bits = np.zeros((len(sets), -(-board.size // 64) * 64), bool)
    for row, squares in zip(bits, sets, strict=True):
        row[list(squares)] = True
    return np.packbits(bits, axis=1, bitorder="little").view("<u8")


def _numbers(values: object) -> Numbers:
    return np.array(values, np.uint16, order="C")
