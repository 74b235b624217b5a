"""Bitboards, and the one place that knows how squares and triangles touch."""

from gpusearch.backends.cpu.lanes import (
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
from gpusearch.jit import device


@device
def pointing_up(like: Lanes) -> Lanes:
    return 0x5555555555555555 << (lane_numbers(like) & 1)


@device
def neighbours(squares: Lanes) -> tuple[Lanes, Lanes]:
    """What shares an edge with these squares, and what touches them at all, they included."""
    sideways = squares << 1 | squares >> 1
    if is_wide(squares):
        up = squares & pointing_up(squares)
        down, near = squares ^ up, squares | sideways
        beside = sideways | from_above(up) | from_below(down)
        above, below = near | up << 2 | up >> 2, near | down << 2 | down >> 2
        return beside, above | below | from_above(above) | from_below(below)
    upright = from_above(squares) | from_below(squares)
    return upright | sideways, squares | sideways | upright | upright << 1 | upright >> 1


@device
def vertices(squares: Lanes) -> Lanes:
    """A bit for each lattice point that these squares touch. Few of them means compact."""
    near = squares | squares << 1
    if is_wide(squares):
        near |= squares >> 1
        return (near | from_above(near)) & pointing_up(squares)
    return near | from_above(near)


@device
def first_square(squares: Lanes) -> Lanes:
    """Only the leftmost square of the top row, if there is any."""
    row = squares & where_equal(lane_numbers(squares), lowest_bit(ballot(squares) | 1 << 32))
    return row & (0 - row)


@device
def flood(seed: Lanes, within: Lanes, by_corners: bool) -> Lanes:
    """The squares of `within` that `seed` reaches."""
    while True:
        before = seed
        for _ in range(4):  # asking costs as much as growing
            beside, around = neighbours(seed)
            seed = (around if by_corners else seed | beside) & within
        if not union(seed ^ before) or not union(seed ^ within):
            return seed
