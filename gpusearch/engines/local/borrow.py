"""Moves a piece from elsewhere on the board into a gap that a step has opened.

The pieces in hand seldom suit a gap, and among all those on the board one often does. Its old place
is a new gap, all in one piece, and among other neighbours.
"""

from typing import Any

from gpusearch.engines.common.board import neighbours
from gpusearch.engines.common.entries import entry_of, piece_at, piece_bits
from gpusearch.engines.common.hand import piece_of
from gpusearch.engines.common.lanes import (
    Lanes,
    eight_bytes,
    load,
    lowest_bit,
    union,
    window_count,
    word_at,
)
from gpusearch.engines.common.layout import BOXED, HELD, LANES
from gpusearch.engines.common.moves import body, lift, put, reach, unpack
from gpusearch.engines.common.rng import noise
from gpusearch.engines.local.choice import note_dead_ends, score
from gpusearch.engines.local.fits import (
    among_three,
    close_anchor,
    fitting_options,
    list_anchors,
    option_move,
    take_anchor,
)
from gpusearch.engines.local.front import is_near
from gpusearch.engines.local.owners import is_frozen
from gpusearch.jit import inlined


@inlined
def may_leave(tables: Any, state: Any, colour: int, entry: int) -> bool:
    """Whether the step has left a piece alone so far, and no other piece hangs on it."""
    position = state.work.position
    move = position.moves[colour, entry]
    if move >= BOXED or move != state.accepted.moves[colour, entry]:
        return False
    shape, row, column = unpack(move)
    corners = tables.shapes[shape].corners
    return not (
        window_count(position.own, colour * LANES + row - 1, column, corners) > 1
        or union(body(tables, move) & load(tables.starts, colour * LANES))
        or is_frozen(tables, state, move)
    )


@inlined
def loan_score(tables: Any, state: Any, colour: int, entry: int, move: int) -> int:
    points = score(tables, state.work, colour, move, tables.weights)
    return int(points + tables.front_gain[entry] * is_near(tables, state.progress.depth, move))


@inlined
def loan_key(tables: Any, state: Any, colour: int, entry: int, move: int, salt: int) -> int:
    """A gain above a piece, above its move."""
    gain = tables.loan_gain[entry] + noise(salt, move, tables.weights.noise)
    gain += loan_score(tables, state, colour, entry, move)
    gain -= loan_score(tables, state, colour, entry, state.work.position.moves[colour, entry])
    return int((gain << piece_bits(tables) | piece_at(tables, colour, entry)) << 32 | move)


@inlined
def best_loan(tables: Any, state: Any, colour: int, rows: int, salt: int) -> int:
    """The highest key on the listed anchors, or 0 if every one loses."""
    work, best = state.work, 0
    while rows:
        row, bit, rows = take_anchor(work, rows)
        for first in range(0, tables.option_count, 64):
            options = fitting_options(tables, work, first, row, bit)
            options &= eight_bytes(tables.lendable, first >> 3)
            while options:
                option, options = first + lowest_bit(options), options & (options - 1)
                entry = entry_of(tables, word_at(tables.option_entries, option))
                move = option_move(tables, option, row, bit)
                if move != HELD and may_leave(tables, state, colour, entry):
                    best = max(best, loan_key(tables, state, colour, entry, move, salt))
        close_anchor(work, row, bit)
    return best


@inlined
def borrow(tables: Any, state: Any, freed: Lanes, closed: Lanes, salt: int) -> Lanes:
    """Move the piece that gains most to a `freed` anchor. Returns the squares that it leaves."""
    work, position = state.work, state.work.position
    empty = load(position.empty, 0)
    freed &= among_three(empty)
    if not union(freed):
        return freed
    note_dead_ends(work, tables.weights)
    best = 0
    for colour in range(tables.colours):
        open_squares, anchors = reach(tables, position, colour)
        open_squares &= ~closed
        rows = list_anchors(work, open_squares, anchors & freed & neighbours(open_squares)[0])
        best = max(best, best_loan(tables, state, colour, rows, salt))
    if best:
        piece = piece_of(tables, best >> 32)
        lift(tables, position, piece)
        put(tables, position, piece, best & HELD)
    return load(position.empty, 0) & ~empty
