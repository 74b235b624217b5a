"""The order of pieces. A key is a rank above a piece, and 0 stands for none."""

from typing import Any

from gpusearch.engines.common.lanes import (
    Lanes,
    ballot,
    lane_numbers,
    least,
    lesser,
    load,
    popcount,
    where_equal,
)
from gpusearch.engines.common.layout import HELD, LANES, PIECE_BITS
from gpusearch.engines.common.rng import noise
from gpusearch.jit import inlined


@inlined
def in_hand(position: Any, colour: int) -> Lanes:
    return where_equal(load(position.moves, colour * LANES), HELD)


@inlined
def pieces_down(tables: Any, position: Any) -> int:
    """How many pieces are on the board, images included."""
    held = 0
    for colour in range(tables.colours):
        held += popcount(ballot(in_hand(position, colour)))
    return int(tables.game_moves - held * tables.images)


@inlined
def piece_keys(tables: Any, ranks_by_piece: Any, colour: int, salt: int) -> Lanes:
    ranks = load(ranks_by_piece, colour * LANES)
    pieces = lane_numbers(ranks) + colour * LANES
    return (ranks + noise(salt, pieces, tables.order_noise)) << PIECE_BITS | pieces


@inlined
def next_key(work: Any, first_colour: int, end_colour: int, below: int) -> int:
    """The highest of these colours' keys that is less than `below`."""
    gaps = below - 1 - load(work.keys, first_colour * LANES)  # higher keys wrap round
    for colour in range(first_colour + 1, end_colour):
        gaps = lesser(gaps, below - 1 - load(work.keys, colour * LANES))
    return int(max(below - 1 - least(gaps), 0))


@inlined
def piece_of(key: int) -> int:
    return key & ((1 << PIECE_BITS) - 1)
