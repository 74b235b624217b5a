"""Gibbs sampling: draws one of all the placements that a colour could add, each by its weight."""

from typing import Any

import numpy as np

from gpusearch.engines.common.board import neighbours
from gpusearch.engines.common.entries import is_large, piece_at
from gpusearch.engines.common.lanes import (
    Lanes,
    ballot,
    load,
    lowest_bit,
    popcount,
    signed,
    store,
    window_count,
)
from gpusearch.engines.common.layout import LANES, MAX_ENERGY, NEEDS, ROW_SHIFT, SHAPE_SHIFT
from gpusearch.engines.common.moves import body, unpack
from gpusearch.engines.common.rng import stream_of
from gpusearch.engines.population.links import group_of
from gpusearch.jit import inlined


@inlined
def uniform(salt: Any, item: int, limit: int) -> int:
    """A random number below `limit`, for one of the items that share a salt."""
    return int(np.int64(stream_of(salt, np.uint64(item)) % np.uint64(limit)))


@inlined
def energy_of(guide: Any, stage: Any, position: Any, colour: int, entry: int, move: int) -> int:
    """What a move adds to the board's energy. The sum over a board is the same in any order."""
    shape, row, column = unpack(move)
    halo, own = guide.halos[shape], colour * LANES + row - 1
    gaps = links = 0
    for layer in range(len(halo.edges)):
        gaps += window_count(position.empty, row - 1, column, halo.edges[layer].words)
    for layer in range(len(halo.corners)):
        links += window_count(position.own, own, column, halo.corners[layer].words)
    return int(stage.piece_energies[entry & 63] + stage.gap_energy * gaps - stage.link_gain * links)


@inlined
def added_energy(guide: Any, stage: Any, position: Any, colour: int, entry: int, move: int) -> int:
    """The same for a move still to be made, whose seams look like gaps while its images are up."""
    energy = energy_of(guide, stage, position, colour, entry, move)
    if stage.seam_gain:
        shape, row, column = unpack(move)
        energy -= stage.seam_gain * guide.seams[shape, row, column]
    return energy


@inlined
def weight_of(guide: Any, energy: int) -> int:
    return int(np.int64(guide.weights[min(max(energy, 0), MAX_ENERGY) & MAX_ENERGY]))


@inlined
def corners_of(tables: Any, scratch: Any, colour: int, pieces: int) -> Lanes:
    squares = load(scratch.position.own, colour * LANES)
    if pieces != scratch.down[colour]:
        squares &= 0
        while pieces:
            squares |= body(tables, scratch.position.moves[colour, lowest_bit(pieces)])
            pieces &= pieces - 1
    return neighbours(squares)[1]


@inlined
def limits_of(tables: Any, guide: Any, scratch: Any, colour: int) -> tuple[int, bool]:
    """Mark where a piece may lie, and the sets of squares of which it must cover one each.

    Returns how many sets there are, and whether an opener meets the first on a start square too.
    """
    position, down = scratch.position, signed(scratch.down[colour])
    beside = neighbours(load(position.own, colour * LANES))[0]
    allowed = load(tables.territory, colour * LANES) & ~beside
    store(scratch.open, 0, load(position.empty, 0) & allowed)
    roots, added = down & scratch.roots[colour], down & guide.movable[colour]
    rooted = 0
    while roots & ~rooted:
        rooted |= group_of(scratch, colour, roots & ~rooted, down)
    must_open = not rooted & added
    is_one_group = popcount(roots) == 1
    first = rooted if must_open or is_one_group else group_of(scratch, colour, rooted & added, down)
    store(scratch.needs, 0, corners_of(tables, scratch, colour, first))
    needs, left = 1, added & ~first
    while left and needs < NEEDS:
        group = group_of(scratch, colour, left, down)
        store(scratch.needs, needs * LANES, corners_of(tables, scratch, colour, group))
        needs, left = needs + 1, left & ~group
    return needs, must_open


@inlined
def covering(shape: Any, rows: Any, first: int) -> Lanes:
    """The places where a shape covers any square of a board."""
    places = load(rows, first + shape.down[0]) >> shape.across[0]
    for cell in range(1, len(shape.down)):
        places |= load(rows, first + shape.down[cell]) >> shape.across[cell]
    return places


@inlined
def fitting_places(tables: Any, scratch: Any, number: int) -> Lanes:
    """Those at which a shape lies on open squares only."""
    shape = tables.shapes[number & 511]
    places = load(tables.origins, number * LANES)
    for cell in range(len(shape.down)):
        places &= load(scratch.open, shape.down[cell]) >> shape.across[cell]
    return places


@inlined
def places_of(tables: Any, scratch: Any, colour: int, number: int, needs: int, opens: int) -> Lanes:
    shape, places = tables.shapes[number & 511], fitting_places(tables, scratch, number)
    if ballot(places):
        attached = covering(shape, scratch.needs, 0)
        if opens:
            attached |= covering(shape, tables.starts, colour * LANES)
        places &= attached
        for need in range(1, needs):
            places &= covering(shape, scratch.needs, need * LANES)
    return places


@inlined
def weigh(
    guide: Any,
    stage: Any,
    scratch: Any,
    colour: int,
    entry: int,
    shape: int,
    places: Lanes,
    cutoff: int,
) -> tuple[int, int]:
    """Add up weights, by row and column, until past `cutoff`. Returns the sum and last move."""
    rows, weight, move = ballot(places), 0, 0
    store(scratch.found, 0, places)
    while rows:
        row = lowest_bit(rows)
        rows &= rows - 1
        columns = signed(scratch.found[row & 31])
        while columns and weight <= cutoff:
            move = shape << SHAPE_SHIFT | row << ROW_SHIFT | lowest_bit(columns)
            columns &= columns - 1
            energy = added_energy(guide, stage, scratch.position, colour, entry, move)
            weight += weight_of(guide, energy)
    return weight, move


@inlined
def draw(
    tables: Any, guide: Any, stage: Any, scratch: Any, colour: int, salt: Any
) -> tuple[int, int, int]:
    """The weight of all that the colour could add, and a piece and move drawn from among that."""
    needs, must_open = limits_of(tables, guide, scratch, colour)
    openers = guide.openers[colour] if must_open else 0
    held = signed(guide.movable[colour]) & ~signed(scratch.down[colour])
    total = chosen = chosen_shape = chosen_cutoff = 0
    while held:
        entry = lowest_bit(held)
        held &= held - 1
        for shape in range(tables.first_shape[entry], tables.end_shape[entry]):
            places = places_of(tables, scratch, colour, shape, needs, openers >> entry & 1)
            if ballot(places):
                weight = weigh(guide, stage, scratch, colour, entry, shape, places, 2**62)[0]
                total += weight
                cutoff = uniform(salt, entry << (9 if is_large(tables) else 8) | shape, total)
                if cutoff < weight:
                    chosen, chosen_shape, chosen_cutoff = entry, shape, cutoff
    piece = piece_at(tables, colour, chosen)
    if not total:
        return 0, piece, 0
    places = places_of(tables, scratch, colour, chosen_shape, needs, openers >> chosen & 1)
    _, move = weigh(guide, stage, scratch, colour, chosen, chosen_shape, places, chosen_cutoff)
    return total, piece, move


@inlined
def any_entry(entries: int, salt: Any, item: int) -> int:
    """One of a set of entries, at random."""
    for _ in range(uniform(salt, item, popcount(entries))):
        entries &= entries - 1
    return int(lowest_bit(entries))
