"""A move that blocks: on a live anchor chosen by lot, the one that leaves the fewest."""

from typing import Any

from gpusearch.engines.common.board import first_square, flood, neighbours
from gpusearch.engines.common.entries import entry_count, piece_at
from gpusearch.engines.common.hand import in_hand
from gpusearch.engines.common.lanes import (
    ballot,
    load,
    lowest_bit,
    popcount,
    signed,
    store,
    union,
    window_count,
)
from gpusearch.engines.common.layout import (
    COLOURS,
    HELD,
    LANES,
    MARGIN,
    RANK_STEP,
    ROW_SHIFT,
    SHAPE_SHIFT,
    THRESHOLDS,
)
from gpusearch.engines.common.moves import put, reach, unpack
from gpusearch.engines.common.rng import noise
from gpusearch.engines.local.anchors import fitting, live_anchors, option_list
from gpusearch.jit import inlined

_NEUTRAL_SCORE, _INDEX_BITS, _LOT_BITS = 1 << 18, 12, 10
_LAST_TURN = 255


@inlined
def moves_made(tables: Any, position: Any, colour: int) -> int:
    return int(tables.hand_size - popcount(ballot(in_hand(position, colour))))


@inlined
def choose_anchor(tables: Any, state: Any, salt: int, in_turn: bool) -> int:
    """A lot above a colour above a spot, or 0 if no anchor is live.

    Leaves each colour's live anchors in `state.boards`, and all with their images in `work.found`.
    """
    work, chosen = state.work, 0
    store(work.found, 0, 0)
    for colour in range(tables.colours):
        live = live_anchors(tables, work, colour, load(work.position.empty, 0))
        store(state.boards, colour * LANES, live)
        rows, turn = ballot(live), COLOURS * moves_made(tables, work.position, colour) + colour
        sooner = (_LAST_TURN - turn * in_turn) << _LOT_BITS
        while rows:
            row, rows = lowest_bit(rows) & 31, rows & (rows - 1)
            bits = signed(state.boards[colour, row]) >> MARGIN
            while bits:
                spot, bits = row << ROW_SHIFT | lowest_bit(bits), bits & (bits - 1)
                anchor = colour << SHAPE_SHIFT | spot
                lot = sooner + noise(salt, anchor, 1 << _LOT_BITS)
                chosen = max(chosen, lot << SHAPE_SHIFT + 2 | anchor)
                for symmetry in range(tables.images):
                    _, image_row, column = unpack(tables.image_spots[symmetry, spot])
                    work.found[image_row] |= 1 << column + MARGIN
    return chosen


@inlined
def mark_joins(tables: Any, work: Any, colour: int, row: int, bit: int) -> None:
    """Leaves in `work.marks` the squares on which a move would join a loose group."""
    own, starts = load(work.position.own, colour * LANES), load(tables.starts, colour * LANES)
    rooted = flood(first_square(own & starts), own, True)
    store(work.marks, 0, neighbours(rooted)[1] if union(rooted) else starts)
    if signed(work.marks[row]) >> bit & 1:
        store(work.marks, 0, neighbours(own ^ rooted)[1])


@inlined
def blocking_score(tables: Any, work: Any, move: int) -> int:
    number, row, column = unpack(move)
    shape, cells = tables.shapes[number], tables.cells[number].words
    fewer = (
        window_count(work.found, row - 1, column, cells)
        + window_count(work.anchors, row - 1, column, shape.edges)
        + window_count(work.anchors, row - 1, column, shape.corners)
        - window_count(work.open, row - 1, column, shape.corners)
    )
    joins = window_count(work.marks, row - 1, column, cells) != 0
    return int(_NEUTRAL_SCORE + tables.block_gain * fewer + tables.loose_cost * joins)


@inlined
def block(tables: Any, state: Any, salt: int, in_turn: bool) -> bool:
    """Tries to make one move, for any colour or `in_turn`. False if no anchor is live."""
    work, chosen = state.work, choose_anchor(tables, state, salt, in_turn)
    if not chosen:
        return False
    colour, (_, row, column) = chosen >> SHAPE_SHIFT & 3, unpack(chosen)
    bit, held = column + MARGIN, ballot(in_hand(work.position, colour))
    store(work.open, 0, reach(tables, work.position, colour)[0])
    store(work.anchors, 0, load(state.boards, colour * LANES))
    mark_joins(tables, work, colour, row, bit)
    listed, best = option_list(work, row, bit), 0
    for index in range(tables.option_counts[listed]):
        option = tables.options[listed, index]
        move = fitting(tables, work, option, row, bit) if held >> option.entry & 1 else HELD
        if move == HELD:
            continue
        shape, top, left = unpack(move)
        if signed(tables.origins[shape, top]) >> left & 1:
            points = blocking_score(tables, work, move) - tables.square_costs[colour] * option.size
            points += tables.jitter[noise(salt, index, THRESHOLDS)]
            points -= tables.repeat_penalty * (move == state.accepted.moves[colour, option.entry])
            best = max(best, points << _INDEX_BITS | index)
    if best:
        option = tables.options[listed, best & ((1 << _INDEX_BITS) - 1)]
        piece, entries = piece_at(tables, colour, option.entry), entry_count(tables)
        next_rank = RANK_STEP * (entries - moves_made(tables, work.position, colour))
        any_rank = 1 + noise(~salt, piece, RANK_STEP * entries)
        state.trial_ranks[colour, option.entry] = next_rank if in_turn else any_rank
        put(tables, work.position, piece, fitting(tables, work, option, row, bit))
    return True
