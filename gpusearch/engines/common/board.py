"""Bitboards, and the one place that knows how squares and triangles touch."""

from gpusearch.engines.common.lanes import (
    Lanes,
    ballot,
    from_above,
    from_below,
    is_wide,
    lane_numbers,
    lowest_bit,
    union,
    where_equal,
)
from gpusearch.jit import inlined


@inlined
def pointing_up(like: Lanes) -> Lanes:
    return 0x5555555555555555 << (lane_numbers(like) & 1)


@inlined
def neighbours(squares: Lanes) -> tuple[Lanes, Lanes]:
    """What shares an edge with these squares, and what touches them at all, they included."""
    sideways = squares << 1 | squares >> 1
    above, below = from_above(squares), from_below(squares)
    if is_wide(squares):
        # These are the triangles in the next rows that turn their base to this one.
        bases = (above & ~pointing_up(squares)) | (below & pointing_up(squares))
        near, wide = squares | above | below, squares | bases
        return sideways | bases, near | near << 1 | near >> 1 | wide << 2 | wide >> 2
    upright = above | below
    return upright | sideways, squares | sideways | upright | upright << 1 | upright >> 1


@inlined
def dead_ends(squares: Lanes) -> Lanes:
    """Those of the squares that share an edge with at most one of the others."""
    left, right = squares << 1, squares >> 1
    above, below = from_above(squares), from_below(squares)
    if is_wide(squares):
        above, below = above & ~pointing_up(squares), below & pointing_up(squares)
    return squares & ~((left & right) | (above & below) | ((left | right) & (above | below)))


@inlined
def vertices(squares: Lanes) -> Lanes:
    """A bit for each lattice point that these squares touch. Few of them means compact."""
    near = squares | squares << 1
    if is_wide(squares):
        near |= squares >> 1
        return (near | from_above(near)) & pointing_up(squares)
    return near | from_above(near)


@inlined
def first_square(squares: Lanes) -> Lanes:
    """Only the leftmost square of the top row, if there is any."""
    row = squares & where_equal(lane_numbers(squares), lowest_bit(ballot(squares) | 1 << 32))
    return row & (0 - row)


@inlined
def flood(seed: Lanes, within: Lanes, by_corners: bool) -> Lanes:
    """The squares of `within` that `seed` reaches."""
    while True:
        for _ in range(4):  # asking costs as much as growing
            before = seed
            beside, around = neighbours(seed)
            seed = (around if by_corners else seed | beside) & within
        if not union(seed ^ before):
            return seed
