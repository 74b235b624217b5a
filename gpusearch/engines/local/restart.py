"""What every strategy does with a restart: claim it, open it, note its steps, and report it."""

from typing import Any

import numpy as np

from gpusearch.engines.common.board import neighbours
from gpusearch.engines.common.hand import next_key, piece_keys, piece_of, pieces_down
from gpusearch.engines.common.lanes import is_wide, load, store, union, where_equal
from gpusearch.engines.common.layout import (
    ANY_KEY,
    BOXED,
    COLOURS,
    HELD,
    LANES,
    MAX_DOUBLINGS,
    MAX_LEAD,
    NO_PIECE,
    RUNNING,
    SLOT_BITS,
    SOLVED,
    SPENT,
    UNTRACED,
)
from gpusearch.engines.common.moves import body, copy_position, image, put, reach, unpack
from gpusearch.engines.common.rng import random_word, stream_of
from gpusearch.engines.local.choice import best_two, move_of
from gpusearch.jit import inlined

# Places in a restart's random stream. Those of its steps count up from 0.
_ORDER_COUNTER, _LEAD_COUNTERS = -1, -32


@inlined
def claim(tables: Any, control: Any, state: Any, queue: Any) -> bool:
    """Take the next restart from the queue and set up its opening, if one is left."""
    progress = state.progress
    if control.claimed >= control.queued:
        return False
    number = queue[control.claimed]
    control.claimed += 1
    state.number, progress.stream = number, stream_of(tables.seed, number)
    progress.active, progress.steps, state.lead = 1, 0, number % tables.leads
    doublings = number // tables.leads // tables.attempts_per_doubling
    progress.budget = tables.budget << np.int64(min(doublings, np.uint64(MAX_DOUBLINGS)))
    trace = number - tables.first_traced
    progress.trace = np.int64(trace) if trace < tables.traced else UNTRACED
    copy_position(tables, state.work.position, tables.opening)
    return True


@inlined
def order_salt(state: Any) -> int:
    return random_word(state.progress.stream, _ORDER_COUNTER)


@inlined
def lead_entry(state: Any, leads: Any, colour: int, index: int) -> int:
    if index >= MAX_LEAD:
        return NO_PIECE
    return int(leads[(state.lead * COLOURS + colour) * MAX_LEAD + index])


@inlined
def place_leads(tables: Any, state: Any, leads: Any) -> bool:
    """Put down the pieces that must come first, for good. False if one of them finds no place."""
    progress = state.progress
    work = state.work
    progress.deepest = pieces_down(tables, work.position)
    for colour in range(tables.colours):
        anchors = load(tables.starts, colour * LANES)
        led = anchors & 0
        for index in range(MAX_LEAD):
            entry = lead_entry(state, leads, colour, index)
            if entry == NO_PIECE:
                break
            piece = colour * LANES + entry
            if work.position.moves[colour, entry] == HELD:
                room = reach(tables, work.position, colour)[0], anchors
                salt = random_word(progress.stream, _LEAD_COUNTERS + colour * MAX_LEAD + index)
                key = best_two(tables, work, piece, room, tables.lead_weights, salt, ANY_KEY, HELD)[
                    0
                ]
                if not key:
                    return False
                put(tables, work.position, piece, move_of(tables, piece, key))
            led |= body(tables, work.position.moves[colour, entry])
            anchors = neighbours(led)[1]
    progress.deepest = progress.pieces = pieces_down(tables, work.position)
    return True


@inlined
def note_merit(tables: Any, control: Any, state: Any, position: Any, flaws: int) -> None:
    """Keep the position if it is the best that this slot has seen."""
    merit = 2048 + 4 * state.progress.pieces - flaws
    if merit > state.progress.record:
        state.progress.record = merit
        control.record = max(control.record, merit << SLOT_BITS)
        for colour in range(tables.colours):
            store(state.record_moves, colour * LANES, load(position.moves, colour * LANES))


@inlined
def note_step(tables: Any, state: Any, traces: Any, solved: bool) -> int:
    """Count a step, and return the restart's outcome so far."""
    progress = state.progress
    if progress.trace != UNTRACED and progress.steps < tables.trace_steps:
        traces[progress.trace * tables.trace_steps + progress.steps] = progress.pieces
    progress.steps += 1
    progress.deepest = max(progress.deepest, progress.pieces)
    return SOLVED if solved else SPENT if progress.steps >= progress.budget else RUNNING


@inlined
def write_game(tables: Any, state: Any, leads: Any, games: Any, first: int) -> None:
    """Number the moves and put them in a legal order: the lead, then by rank where attached."""
    work = state.work
    for colour in range(tables.colours):
        boxed = where_equal(load(work.position.moves, colour * LANES), BOXED)
        keys = piece_keys(tables, tables.rank, colour, order_salt(state))
        store(work.keys, colour * LANES, keys & ~boxed)
        anchors = load(tables.starts, colour * LANES)
        played, index, key = anchors & 0, 0, ANY_KEY
        while True:
            key = next_key(work, colour, colour + 1, key)
            if not key:
                break
            entry = lead_entry(state, leads, colour, index)
            entry = piece_of(key) & 31 if entry == NO_PIECE else entry
            move = work.position.moves[colour, entry]
            if not union(body(tables, move) & anchors):
                continue
            for symmetry in range(tables.images):
                shape, row, column = unpack(image(tables, move, symmetry))
                number = tables.row_numbers[shape, row] + (
                    column >> 1 if is_wide(played) else column
                )
                games[first + tables.turns[symmetry, colour, index]] = number
            work.keys[colour, entry] = 0
            played |= body(tables, move)
            anchors, index, key = neighbours(played)[1], index + 1, ANY_KEY


@inlined
def report(
    tables: Any, control: Any, state: Any, leads: Any, results: Any, games: Any, outcome: int
) -> None:
    result = results[control.results]
    control.results += 1
    result.number, result.steps = state.number, state.progress.steps
    result.deepest, result.outcome, result.game = state.progress.deepest, outcome, control.games
    if outcome == SOLVED:
        control.games += 1
        write_game(tables, state, leads, games, result.game * tables.game_moves)
    state.progress.active = 0
