"""Which options fit on an anchor, by looking up the squares around it.

An option is a shape with one of its cells, to go on the anchor. The squares that an option may
reach are cut into strips. For each pattern of open squares in a strip, `tables.fits` has a bit for
each option that needs no other square of that strip. These bits come in pages of one cache line.
"""

from typing import Any

from gpusearch.engines.common.board import dead_ends, neighbours
from gpusearch.engines.common.lanes import (
    Lanes,
    ballot,
    eight_bytes,
    is_wide,
    load,
    lowest_bit,
    signed,
    store,
    word_at,
)
from gpusearch.engines.common.layout import HELD, MARGIN, PAGE_BYTES, ROW_SHIFT, STRIP_WIDTH
from gpusearch.engines.common.moves import unpack
from gpusearch.jit import inlined


@inlined
def among_three(squares: Lanes) -> Lanes:
    """Those of the squares that hang together with at least two others."""
    inner = squares ^ dead_ends(squares)
    return squares & (inner | neighbours(inner)[0])


@inlined
def list_anchors(work: Any, open_squares: Lanes, anchors: Lanes) -> int:
    """Prepare `take_anchor`, and return a bit for each row that has an anchor."""
    store(work.open, 0, open_squares)
    store(work.anchors, 0, anchors)
    return int(ballot(anchors))


@inlined
def take_anchor(work: Any, rows: int) -> tuple[int, int, int]:
    """The row and bit of the first anchor, and the rows that still have one."""
    row = lowest_bit(rows) & 31
    bits = signed(work.anchors[row])
    left = bits & (bits - 1)
    work.anchors[row] = left
    return row, lowest_bit(bits), rows & (rows - (left == 0))


@inlined
def close_anchor(work: Any, row: int, bit: int) -> None:
    """So that a move on several anchors is found only once."""
    work.open[row] = signed(work.open[row]) & ~(1 << bit)


@inlined
def anchor_kind(tables: Any, row: int, bit: int) -> int:
    """1 for a triangle that points down."""
    return int((row + bit) & is_wide(load(tables.usable, 0)))


@inlined
def fitting_options(tables: Any, work: Any, first: int, row: int, bit: int) -> int:
    """Which of the 64 options from `first` on lie on `work.open`. It is a multiple of eight."""
    _, pages, patterns, _ = tables.fits.shape
    page = anchor_kind(tables, row, bit) * pages + (first >> 3) // PAGE_BYTES
    place = page * patterns * PAGE_BYTES + (first >> 3) % PAGE_BYTES
    radius, options = len(tables.shapes[0].down) - 1, -1
    for skipped in range(0, 2 * radius + 1, STRIP_WIDTH):
        for down in range(-radius, radius + 1):
            sideways = radius - abs(down)
            width = min(max(2 * sideways + 1 - skipped, 0), STRIP_WIDTH)
            # The rows above the board are the last of `work.found`, which are empty too.
            squares = word_at(work.open, row + down) << sideways >> bit >> skipped
            options &= eight_bytes(tables.fits, place + (squares & ((1 << width) - 1)) * PAGE_BYTES)
            place += PAGE_BYTES << width
    return options


@inlined
def option_move(tables: Any, option: int, row: int, bit: int) -> int:
    """Its move, or HELD if it would meet its own image."""
    listed = anchor_kind(tables, row, bit) * tables.option_moves.shape[1] + option
    move = word_at(tables.option_moves, listed) + (row << ROW_SHIFT) + bit - MARGIN
    if tables.images > 1:
        shape, top, left = unpack(move)
        return int(move) if signed(tables.origins[shape, top]) >> left & 1 else HELD
    return int(move)
