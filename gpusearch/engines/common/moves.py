"""Putting pieces down, taking them up, and finding the best place for one."""

from typing import Any

import numpy as np

from gpusearch.engines.common.board import dead_ends, neighbours
from gpusearch.engines.common.dice import noise
from gpusearch.engines.common.lanes import (
    Lanes,
    ballot,
    is_wide,
    load,
    lowest_bit,
    store,
    union,
    window_count,
)
from gpusearch.engines.common.layout import BOXED, HELD, LANES, ROW_SHIFT, SCORE_SHIFT, SHAPE_SHIFT
from gpusearch.jit import inlined
from gpusearch.rules.lattices.square import MAX_SIDE

_NEUTRAL_SCORE = 1 << 14  # keeps every score positive


@inlined
def unpack(move: int) -> tuple[int, int, int]:
    """Shape, row and column."""
    return (move >> SHAPE_SHIFT) & 255, (move >> ROW_SHIFT) & 31, move & 63


@inlined
def spot(move: int) -> int:
    return move & ((1 << SHAPE_SHIFT) - 1)


@inlined
def body(tables: Any, move: int) -> Lanes:
    shape, row, column = unpack(move)
    return load(tables.bodies, shape * LANES + MAX_SIDE - row) << column


@inlined
def image(tables: Any, move: int, symmetry: int) -> int:
    shape, row, column = unpack(move)
    slope = tables.slopes[symmetry & 3]
    shift = (row * slope.down + column * slope.across) >> is_wide(load(tables.usable, 0))
    return int(shift + tables.shapes[shape].image_offset[symmetry & 3])


@inlined
def toggle(tables: Any, position: Any, colour: int, move: int) -> None:
    squares = body(tables, move)
    store(position.own, colour * LANES, load(position.own, colour * LANES) ^ squares)
    for symmetry in range(1, tables.images):
        squares |= body(tables, image(tables, move, symmetry))
    store(position.empty, 0, load(position.empty, 0) ^ squares)


@inlined
def put(tables: Any, position: Any, piece: int, move: int) -> None:
    toggle(tables, position, piece >> 5, move)
    position.moves[(piece >> 5) & 3, piece & 31] = move


@inlined
def lift(tables: Any, position: Any, piece: int) -> None:
    toggle(tables, position, piece >> 5, position.moves[(piece >> 5) & 3, piece & 31])
    position.moves[(piece >> 5) & 3, piece & 31] = HELD


@inlined
def trunk(tables: Any, position: Any, colour: int) -> Lanes:
    """The squares from which a colour may grow: all its own, but for a piece that comes last."""
    own = load(position.own, colour * LANES)
    if tables.last_slot >= 0 and position.moves[colour, tables.last_slot] < BOXED:
        return own ^ body(tables, position.moves[colour, tables.last_slot])
    return own


@inlined
def reach(tables: Any, position: Any, colour: int) -> tuple[Lanes, Lanes]:
    """The squares that a colour may cover, and those of them on which a new piece is attached."""
    own = load(position.own, colour * LANES)
    beside, around = neighbours(own)
    if tables.last_slot >= 0:
        own = trunk(tables, position, colour)
        around = neighbours(own)[1]
    starts = load(tables.starts, colour * LANES)
    if not (tables.shared_starts and union(own & starts)):
        around |= starts
    open_squares = load(position.empty, 0) & load(tables.territory, colour * LANES) & ~beside
    return open_squares, around & open_squares


@inlined
def origins(tables: Any, work: Any, number: int) -> Lanes:
    """Every place where one shape lies on `work.open` and covers some of `work.anchors`."""
    shape = tables.shapes[number & 255]
    fits = load(tables.origins, number * LANES)
    attached = fits ^ fits
    for cell in range(6 if is_wide(fits) else 5):
        fits &= load(work.open, shape.down[cell]) >> shape.across[cell]
        attached |= load(work.anchors, shape.down[cell]) >> shape.across[cell]
    return fits & attached


@inlined
def score(tables: Any, work: Any, colour: int, move: int, taste: Any) -> int:
    number, row, column = unpack(move)
    shape, empty, own = tables.shapes[number], work.position.empty, work.position.own
    points = (
        _NEUTRAL_SCORE
        - taste.gap * window_count(empty, row - 1, column, shape.edges)
        + taste.empty_corner * window_count(empty, row - 1, column, shape.corners)
        + taste.own_corner * window_count(own, colour * LANES + row - 1, column, shape.corners)
        + ((taste.inward * tables.inwardness[(spot(move) + shape.middle) & 2047]) >> 3)
    )
    if taste.pinhole:
        points -= taste.pinhole * window_count(work.dead_ends, row - 1, column, shape.edges)
    return int(points)


@inlined
def best_two(
    tables: Any, work: Any, piece: int, room: Any, taste: Any, salt: int, below: int, stale: int
) -> tuple[int, int]:
    """The keys of a piece's two best placements among those below a key; 0 where there is none.

    The move `stale` scores less, since putting a piece back where it was changes nothing.
    """
    store(work.open, 0, room[0])
    store(work.anchors, 0, room[1])
    if taste.pinhole:
        store(work.dead_ends, 0, dead_ends(load(work.position.empty, 0)))
    first = tables.first_shape[piece & 31]
    best = runner_up = 0
    for shape in range(first, tables.end_shape[piece & 31]):
        found = origins(tables, work, shape)
        rows = ballot(found)
        store(work.found, 0, found)
        while rows:
            row = lowest_bit(rows)
            rows &= rows - 1
            columns = np.int64(work.found[row & 31])
            while columns:
                move = shape << SHAPE_SHIFT | row << ROW_SHIFT | lowest_bit(columns)
                columns &= columns - 1
                points = score(tables, work, (piece >> 5) & 3, move, taste)
                points += noise(salt, move, taste.noise) - tables.repeat_penalty * (move == stale)
                key = (points << SCORE_SHIFT) + move - (first << SHAPE_SHIFT)
                key = key if key < below else 0
                best, runner_up = max(best, key), max(runner_up, min(best, key))
    return best, runner_up


@inlined
def move_of(tables: Any, piece: int, key: int) -> int:
    return int((key & ((1 << SCORE_SHIFT) - 1)) + (tables.first_shape[piece & 31] << SHAPE_SHIFT))
