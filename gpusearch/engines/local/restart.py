"""What every strategy does with a restart: claim it, open it, note its steps, and report it."""

from typing import Any

import numpy as np

from gpusearch.engines.common.board import neighbours
from gpusearch.engines.common.entries import piece_at
from gpusearch.engines.common.hand import pieces_down
from gpusearch.engines.common.lanes import (
    load,
    load_entries,
    lowest_bit,
    popcount,
    store_entries,
)
from gpusearch.engines.common.layout import (
    ANY_KEY,
    DROPPED,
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
from gpusearch.engines.common.moves import body, copy_position, put, reach
from gpusearch.engines.common.rng import random_word, stream_of
from gpusearch.engines.local.choice import best_two, move_of
from gpusearch.engines.local.measures import measure
from gpusearch.engines.local.order import lead_entry, write_game
from gpusearch.jit import inlined

_LEAD_COUNTERS = -32  # places in a restart's random stream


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
            piece = piece_at(tables, colour, entry)
            if work.position.moves[colour, entry] == HELD:
                room = reach(tables, work.position, colour)[0], anchors
                salt = random_word(progress.stream, _LEAD_COUNTERS + colour * MAX_LEAD + index)
                key = best_two(tables, work, piece, room, tables.lead_weights, salt, ANY_KEY)[0]
                if not key:
                    return False
                put(tables, work.position, piece, move_of(tables, piece, key))
            led |= body(tables, work.position.moves[colour, entry])
            anchors = neighbours(led)[1]
    progress.deepest = progress.pieces = pieces_down(tables, work.position)
    return True


@inlined
def near_miss(state: Any, flaws: int) -> int:
    """The merit of a position that need not be a game."""
    return int(2048 + 4 * state.progress.pieces - flaws)


@inlined
def note_merit(tables: Any, control: Any, state: Any, merit: int) -> None:
    """Keep the trial if it is the best position that this slot has seen."""
    if merit > state.progress.record:
        state.progress.record = merit
        control.record = max(control.record, merit << SLOT_BITS)
        moves = state.work.position.moves
        for colour in range(tables.colours):
            store_entries(state.record_moves, colour, load_entries(moves, colour))


@inlined
def note_step(tables: Any, state: Any, traces: Any, traced: int, solved: bool) -> int:
    """Count a step, and return the restart's outcome so far."""
    progress = state.progress
    if progress.trace != UNTRACED and progress.steps < tables.trace_steps:
        traces[progress.trace * tables.trace_steps + progress.steps] = traced
    progress.steps += 1
    progress.deepest = max(progress.deepest, progress.pieces)
    return SOLVED if solved else SPENT if progress.steps >= progress.budget else RUNNING


@inlined
def passes(tables: Any, which: int, amount: int) -> bool:
    bit = tables.passing_offsets[which] + amount
    return bool(tables.passing[bit >> 5] >> (bit & 31) & 1)


@inlined
def report(
    tables: Any, control: Any, state: Any, leads: Any, ranks: Any, outbox: Any, outcome: int
) -> None:
    """A game is measured, and kept if it passes."""
    results, games, values = outbox
    left, found = np.int64(tables.recorded), outcome == SOLVED
    column = control.results * popcount(left)
    while left:
        which, left = lowest_bit(left), left & (left - 1)
        amount = measure(tables, state, leads, ranks, which) if found else 0
        if found and not passes(tables, which, amount):
            outcome = DROPPED
        values[column], column = amount, column + 1
    result = results[control.results]
    control.results += 1
    result.number, result.steps = state.number, state.progress.steps
    result.deepest, result.outcome, result.game = state.progress.deepest, outcome, control.games
    if outcome == SOLVED:
        control.games += 1
        write_game(tables, state, leads, ranks, games, result.game * tables.game_moves)
    state.progress.active = 0
