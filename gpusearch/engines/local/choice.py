"""Scores a piece's placements, and finds the best."""

from typing import Any

import numpy as np

from gpusearch.engines.common.board import dead_ends
from gpusearch.engines.common.entries import colour_of, entry_of, is_large
from gpusearch.engines.common.lanes import (
    Lanes,
    ballot,
    is_wide,
    load,
    lowest_bit,
    store,
    window_count,
)
from gpusearch.engines.common.layout import HELD, LANES, ROW_SHIFT, SCORE_SHIFT, SHAPE_SHIFT
from gpusearch.engines.common.moves import reach, spot, unpack
from gpusearch.engines.common.rng import noise
from gpusearch.engines.local.fits import (
    among_three,
    close_anchor,
    fitting_options,
    list_anchors,
    option_move,
    take_anchor,
)
from gpusearch.jit import inlined


@inlined
def neutral_score(tables: Any) -> int:
    """Keeps every score positive."""
    return 3 << 13 if is_large(tables) else 1 << 14


@inlined
def origins(tables: Any, work: Any, number: int) -> Lanes:
    """Every place where one shape lies on `work.open` and covers some of `work.anchors`."""
    shape = tables.shapes[number & 511]
    fits = load(tables.origins, number * LANES)
    attached = fits ^ fits
    for cell in range(len(shape.down)):
        fits &= load(work.open, shape.down[cell]) >> shape.across[cell]
        attached |= load(work.anchors, shape.down[cell]) >> shape.across[cell]
    return fits & attached


@inlined
def score(tables: Any, work: Any, colour: int, move: int, weights: Any) -> int:
    number, row, column = unpack(move)
    shape, empty, own = tables.shapes[number], work.position.empty, work.position.own
    points = (
        neutral_score(tables)
        - weights.gap * window_count(empty, row - 1, column, shape.edges)
        + weights.empty_corner * window_count(empty, row - 1, column, shape.corners)
        + weights.own_corner * window_count(own, colour * LANES + row - 1, column, shape.corners)
    )
    if weights.inward:
        points += (weights.inward * tables.inwardness[(spot(move) + shape.middle) & 2047]) >> 3
    if weights.pinhole:
        points -= weights.pinhole * window_count(work.marks, row - 1, column, shape.edges)
    if weights.has_affinities:
        code = tables.row_numbers[number, row] + (column >> is_wide(load(empty, 0)))
        points += tables.affinities[colour, code & (tables.affinities.shape[1] - 1)]
    return int(points)


@inlined
def note_dead_ends(work: Any, weights: Any) -> None:
    """`score` reads them."""
    if weights.pinhole:
        store(work.marks, 0, dead_ends(load(work.position.empty, 0)))


@inlined
def contested_squares(tables: Any, position: Any, colour: int) -> Lanes:
    """The anchors of all colours, and the empty squares that can never be one of this colour."""
    contested = load(position.empty, 0) & ~reach(tables, position, colour)[0]
    for each in range(tables.colours):
        contested |= reach(tables, position, each)[1]
    return contested


@inlined
def count_contested(tables: Any, work: Any, move: int) -> int:
    """The contested squares at a placement's corners, and twice those under it."""
    number, row, column = unpack(move)
    under = window_count(work.marks, row - 1, column, tables.cells[number].words)
    return int(2 * under + window_count(work.marks, row - 1, column, tables.shapes[number].corners))


@inlined
def key_of(tables: Any, work: Any, piece: int, move: int, weights: Any, salt: int) -> int:
    points = score(tables, work, colour_of(tables, piece), move, weights)
    points += noise(salt, move, weights.noise)
    first = tables.first_shape[entry_of(tables, piece)]
    return int((points << SCORE_SHIFT) + move - (first << SHAPE_SHIFT))


@inlined
def best_two(
    tables: Any, work: Any, piece: int, room: Any, weights: Any, salt: int, below: int
) -> tuple[int, int]:
    """The keys of a piece's two best placements among those below a key; 0 where there is none."""
    store(work.open, 0, room[0])
    store(work.anchors, 0, room[1])
    note_dead_ends(work, weights)
    if weights.contested:
        store(work.marks, 0, contested_squares(tables, work.position, colour_of(tables, piece)))
    entry, best, runner_up = entry_of(tables, piece), 0, 0
    for shape in range(tables.first_shape[entry], tables.end_shape[entry]):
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
                key = key_of(tables, work, piece, move, weights, salt)
                if weights.contested:
                    key -= weights.contested * count_contested(tables, work, move) << SCORE_SHIFT
                key = key if key < below else 0
                best, runner_up = max(best, key), max(runner_up, min(best, key))
    return best, runner_up


@inlined
def move_of(tables: Any, piece: int, key: int) -> int:
    first = tables.first_shape[entry_of(tables, piece)]
    return int((key & ((1 << SCORE_SHIFT) - 1)) + (first << SHAPE_SHIFT))


@inlined
def best_move(tables: Any, work: Any, piece: int, room: Any, salt: int, stale: int) -> int:
    """A piece's best move, or HELD. A crowded board has few anchors, so this looks at those alone.

    The move `stale` scores less, since putting a piece back where it was changes nothing.
    """
    entry, weights, best = entry_of(tables, piece), tables.weights, 0
    first = tables.first_option[entry]
    usable = among_three(room[0]) | room[0] & -(tables.sizes[entry] < 3)
    rows = list_anchors(work, room[0], room[1] & usable)
    note_dead_ends(work, weights)
    while rows:
        row, bit, rows = take_anchor(work, rows)
        options = fitting_options(tables, work, first, row, bit) & tables.option_masks[entry]
        close_anchor(work, row, bit)
        while options:
            move = option_move(tables, first + lowest_bit(options), row, bit)
            options &= options - 1
            if move != HELD:
                key = key_of(tables, work, piece, move, weights, salt)
                best = max(best, key - (tables.repeat_penalty * (move == stale) << SCORE_SHIFT))
    return move_of(tables, piece, best) if best else HELD
