"""The heat bath: draws one of all the placements that a colour could add, each by its weight."""

from typing import Any

import numpy as np

from gpusearch.engines.common.board import neighbours
from gpusearch.engines.common.dice import stream_of
from gpusearch.engines.common.lanes import (
    Lanes,
    ballot,
    is_wide,
    load,
    lowest_bit,
    popcount,
    signed,
    store,
    window_count,
)
from gpusearch.engines.common.layout import LANES, MAX_FINE, NEEDS, ROW_SHIFT, SHAPE_SHIFT
from gpusearch.engines.common.moves import body, unpack
from gpusearch.engines.population.links import group_of
from gpusearch.jit import inlined


@inlined
def below(dice: Any, item: int, limit: int) -> int:
    """A random number below `limit`, for one of the items that share a throw of the dice."""
    return int(np.int64(stream_of(dice, np.uint64(item)) % np.uint64(limit)))


@inlined
def fine_of(guide: Any, stage: Any, position: Any, colour: int, slot: int, move: int) -> int:
    """What a move adds to the board's fine. The sum over a board is the same in any order."""
    shape, row, column = unpack(move)
    halo, own = guide.halos[shape], colour * LANES + row - 1
    gaps = (
        window_count(position.empty, row - 1, column, halo.edges)
        + window_count(position.empty, row - 1, column, halo.double_edges)
        + window_count(position.empty, row - 1, column, halo.triple_edges)
    )
    links = window_count(position.own, own, column, halo.corners)
    links += window_count(position.own, own, column, halo.double_corners)
    return int(stage.piece_fines[slot & 31] + stage.gap_fine * gaps - stage.link_rebate * links)


@inlined
def weight_of(guide: Any, fine: int) -> int:
    return int(np.int64(guide.weights[min(max(fine, 0), MAX_FINE) & MAX_FINE]))


@inlined
def corners_of(tables: Any, bench: Any, colour: int, pieces: int) -> Lanes:
    squares = load(bench.position.own, colour * LANES)
    if pieces != bench.down[colour]:
        squares &= 0
        while pieces:
            squares |= body(tables, bench.position.moves[colour, lowest_bit(pieces)])
            pieces &= pieces - 1
    return neighbours(squares)[1]


@inlined
def aim(tables: Any, guide: Any, bench: Any, colour: int) -> tuple[int, bool]:
    """Mark where a piece may lie, and the sets of squares of which it must cover one each.

    Returns how many sets there are, and whether an opener meets the first on a start square too.
    """
    position, down = bench.position, signed(bench.down[colour])
    beside = neighbours(load(position.own, colour * LANES))[0]
    store(bench.open, 0, load(position.empty, 0) & load(tables.territory, colour * LANES) & ~beside)
    roots, added = down & bench.roots[colour], down & guide.movable[colour]
    rooted = 0
    while roots & ~rooted:
        rooted |= group_of(bench, colour, roots & ~rooted, down)
    must_open = not rooted & added
    is_one_group = popcount(roots) == 1
    first = rooted if must_open or is_one_group else group_of(bench, colour, rooted & added, down)
    store(bench.needs, 0, corners_of(tables, bench, colour, first))
    needs, left = 1, added & ~first
    while left and needs < NEEDS:
        group = group_of(bench, colour, left, down)
        store(bench.needs, needs * LANES, corners_of(tables, bench, colour, group))
        needs, left = needs + 1, left & ~group
    return needs, must_open


@inlined
def covering(shape: Any, rows: Any, first: int) -> Lanes:
    """The places where a shape covers any square of a board."""
    places = load(rows, first + shape.down[0]) >> shape.across[0]
    for cell in range(1, 6 if is_wide(places) else 5):
        places |= load(rows, first + shape.down[cell]) >> shape.across[cell]
    return places


@inlined
def places_of(tables: Any, bench: Any, colour: int, number: int, needs: int, opens: int) -> Lanes:
    shape = tables.shapes[number & 255]
    places = load(tables.origins, number * LANES)
    for cell in range(6 if is_wide(places) else 5):
        places &= load(bench.open, shape.down[cell]) >> shape.across[cell]
    if ballot(places):
        attached = covering(shape, bench.needs, 0)
        if opens:
            attached |= covering(shape, tables.starts, colour * LANES)
        places &= attached
        for need in range(1, needs):
            places &= covering(shape, bench.needs, need * LANES)
    return places


@inlined
def weigh(
    guide: Any, stage: Any, bench: Any, piece: int, shape: int, places: Lanes, lot: int
) -> tuple[int, int]:
    """Add up weights, by row and column, until they pass `lot`. Returns the sum and last move."""
    rows, weight, move = ballot(places), 0, 0
    store(bench.found, 0, places)
    while rows:
        row = lowest_bit(rows)
        rows &= rows - 1
        columns = signed(bench.found[row & 31])
        while columns and weight <= lot:
            move = shape << SHAPE_SHIFT | row << ROW_SHIFT | lowest_bit(columns)
            columns &= columns - 1
            fine = fine_of(guide, stage, bench.position, piece >> 5, piece & 31, move)
            weight += weight_of(guide, fine)
    return weight, move


@inlined
def draw(
    tables: Any, guide: Any, stage: Any, bench: Any, colour: int, dice: Any
) -> tuple[int, int, int]:
    """The weight of all that the colour could add, and a piece and move drawn from among that."""
    needs, must_open = aim(tables, guide, bench, colour)
    openers = guide.openers[colour] if must_open else 0
    held = signed(guide.movable[colour]) & ~signed(bench.down[colour])
    total = chosen_slot = chosen_shape = chosen_lot = 0
    while held:
        slot = lowest_bit(held)
        held &= held - 1
        for shape in range(tables.first_shape[slot], tables.end_shape[slot]):
            places = places_of(tables, bench, colour, shape, needs, openers >> slot & 1)
            if ballot(places):
                weight = weigh(guide, stage, bench, colour * LANES + slot, shape, places, 2**62)[0]
                total += weight
                lot = below(dice, slot << 8 | shape, total)
                if lot < weight:
                    chosen_slot, chosen_shape, chosen_lot = slot, shape, lot
    piece = colour * LANES + chosen_slot
    if not total:
        return 0, piece, 0
    places = places_of(tables, bench, colour, chosen_shape, needs, openers >> chosen_slot & 1)
    return total, piece, weigh(guide, stage, bench, piece, chosen_shape, places, chosen_lot)[1]


@inlined
def any_slot(slots: int, dice: Any, item: int) -> int:
    """One of a set of slots, at random."""
    for _ in range(below(dice, item, popcount(slots))):
        slots &= slots - 1
    return int(lowest_bit(slots))
