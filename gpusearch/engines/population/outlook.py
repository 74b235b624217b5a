"""Looking ahead on a full board: one free colour, and no square to spare.

Most part-built boards of that kind cannot be finished. The *outlook* is an energy for the signs of
that, and stands in for strays. It forbids no board, so a wrong sign cannot bias an estimate.
"""

from typing import Any

from gpusearch.engines.common.board import neighbours
from gpusearch.engines.common.lanes import (
    ballot,
    bit_counts,
    load,
    load_entries,
    lowest_bit,
    popcount,
    signed,
    store,
    total,
    union,
    window_count,
)
from gpusearch.engines.common.layout import ROW_SHIFT, SHAPE_SHIFT
from gpusearch.engines.common.moves import body, image
from gpusearch.engines.population.gibbs import fitting_places
from gpusearch.jit import inlined


@inlined
def count_snags(tables: Any, guide: Any, scratch: Any) -> int:
    """One for each square that no held piece could cover, and two for each that fits nowhere."""
    own, bare = load(scratch.position.own, 0), load(scratch.position.empty, 0)
    beside, around = neighbours(own)
    open_squares = bare & load(tables.territory, 0) & ~beside
    store(scratch.open, 0, open_squares)
    # A diagonal step from a piece must reach a square that is open or own.
    store(scratch.needs, 0, open_squares | own)
    held = signed(guide.movable[0]) & ~signed(scratch.down[0])
    singles = held & guide.singles  # these fit anywhere, so each excuses one square instead
    held ^= singles
    misfits = 0 if union(open_squares & around) else popcount(singles)
    while held:
        entry = lowest_bit(held)
        held &= held - 1
        fits = False
        for shape in range(tables.first_shape[entry], tables.end_shape[entry]):
            if fits and not union(bare):
                break
            places = fitting_places(tables, scratch, shape)
            rows, corners = ballot(places), guide.halos[shape].corners[0].words
            store(scratch.found, 0, places)
            while rows:
                row = lowest_bit(rows)
                rows &= rows - 1
                columns = signed(scratch.found[row & 31])
                while columns:
                    column = lowest_bit(columns)
                    columns &= columns - 1
                    move = shape << SHAPE_SHIFT | row << ROW_SHIFT | column
                    is_news = not fits or union(body(tables, move) & bare)
                    if is_news and window_count(scratch.needs, row - 1, column, corners):
                        fits = True
                        for symmetry in range(tables.images):
                            bare &= ~body(tables, image(tables, move, symmetry))
        misfits += not fits
    return int(max(total(bit_counts(bare)) // tables.images - popcount(singles), 0) + 2 * misfits)


@inlined
def outlook(tables: Any, guide: Any, stage: Any, scratch: Any) -> int:
    empty = load(scratch.position.empty, 0)
    beside, around = neighbours(load(scratch.position.own, 0))
    pinholes = total(bit_counts(empty & ~neighbours(empty)[0])) // tables.images
    anchors = total(bit_counts(empty & around & ~beside))
    down = signed(scratch.down[0])
    links = load_entries(scratch.links, 0) & down
    leaves = popcount(down & ~ballot(links & (links - 1)))
    snags = count_snags(tables, guide, scratch) if stage.snag_energy else 0
    return int(
        stage.pinhole_energy * pinholes
        - stage.anchor_gain * anchors
        + stage.leaf_energy * leaves
        + stage.snag_energy * snags
    )
