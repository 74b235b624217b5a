"""Grow from the corner in a fixed order of pieces, and back up at a dead end. A step is a move."""

from typing import Any

from gpusearch.engines.common.entries import colour_of, entry_of, max_hand
from gpusearch.engines.common.flaws import find_strays, loose_groups
from gpusearch.engines.common.hand import in_hand, next_key, piece_keys, piece_of
from gpusearch.engines.common.lanes import (
    align_stack,
    load,
    load_entries,
    store_entries,
    union,
    where_equal,
)
from gpusearch.engines.common.layout import ANY_KEY, DRY, LANES, RUNNING, SOLVED
from gpusearch.engines.common.moves import lift, put, reach
from gpusearch.engines.common.rng import random_word
from gpusearch.engines.local.choice import best_two, move_of
from gpusearch.engines.local.order import order_salt
from gpusearch.engines.local.restart import (
    claim,
    near_miss,
    note_merit,
    note_step,
    place_leads,
    report,
)
from gpusearch.jit import inlined, kernel

_UNKNOWN = ANY_KEY  # a runner-up that must be looked for again


@inlined
def assign_level(tables: Any, state: Any, colour: int) -> None:
    """Give the next level to the colour's piece with the highest key, if it has one left."""
    key = next_key(state.work, colour, colour + 1, ANY_KEY)
    if key:
        state.levels[state.progress.last_depth].piece = piece_of(tables, key)
        state.progress.last_depth += 1
        state.work.keys[colour, entry_of(tables, key)] = 0


@inlined
def plan(tables: Any, state: Any) -> None:
    """Give each level its piece: round the table, an opener first and then by rank."""
    work, salt = state.work, order_salt(state)
    state.progress.depth = state.progress.last_depth = 0
    for colour in range(tables.colours):
        unplanned = in_hand(work.position, colour)
        if not union(load(work.position.own, colour * LANES) & load(tables.starts, colour * LANES)):
            keys = piece_keys(tables, tables.opener_rank, colour, salt)
            store_entries(work.keys, colour, keys & unplanned)
            assign_level(tables, state, colour)
            unplanned = ~where_equal(load_entries(work.keys, colour), 0)
        store_entries(work.keys, colour, piece_keys(tables, tables.rank, colour, salt) & unplanned)
    for _ in range(max_hand(tables)):
        for colour in range(tables.colours):
            assign_level(tables, state, colour)


@inlined
def finished(tables: Any, state: Any) -> bool:
    if state.progress.depth < state.progress.last_depth:
        return False
    flaws = find_strays(tables, state.work.position)
    for colour in range(tables.colours):
        flaws += loose_groups(tables, state.work.position, colour, 1)
    return not flaws


@inlined
def advance(tables: Any, state: Any) -> bool:
    """Make the next move, backing up as far as need be. False if nothing is left to try."""
    progress = state.progress
    work, depth = state.work, progress.depth
    key = 0
    if depth < progress.last_depth:
        level = state.levels[depth]
        level.salt, level.tries = random_word(progress.stream, progress.steps), tables.tries
        level.key, key = ANY_KEY, _UNKNOWN
    while True:
        runner_up = _UNKNOWN
        if key == _UNKNOWN:
            level = state.levels[depth]
            room = reach(tables, work.position, colour_of(tables, level.piece))
            early = depth < tables.first_moves * tables.colours
            weights = tables.first_weights[0] if early else tables.weights
            key, runner_up = best_two(
                tables, work, level.piece, room, weights, level.salt, level.key
            )
        if key:
            break
        if not depth:
            return False
        depth -= 1
        level = state.levels[depth]
        lift(tables, work.position, level.piece)
        key = level.runner_up if level.tries else 0
    level = state.levels[depth]
    level.key, level.runner_up, level.tries = key, runner_up, level.tries - 1
    put(tables, work.position, level.piece, move_of(tables, level.piece, key))
    progress.pieces += (depth + 1 - progress.depth) * tables.images
    progress.depth = depth + 1
    return True


@kernel
def backtrack(
    all_tables: Any,
    leads: Any,
    controls: Any,
    states: Any,
    queue: Any,
    results: Any,
    games: Any,
    values: Any,
    traces: Any,
) -> None:
    align_stack()
    tables, control, state = all_tables[0], controls[0], states[0]
    outbox = results, games, values
    for _ in range(control.allowance):
        if state.progress.active:
            outcome = DRY
            if advance(tables, state):
                note_merit(tables, control, state, near_miss(state, 0))
                solved = finished(tables, state)
                outcome = note_step(tables, state, traces, state.progress.pieces, solved)
                control.spent += 1
        elif not claim(tables, control, state, queue):
            break
        elif place_leads(tables, state, leads):
            plan(tables, state)
            outcome = SOLVED if finished(tables, state) else RUNNING
        else:
            outcome = DRY
        if outcome != RUNNING:
            report(tables, control, state, leads, tables.rank, outbox, outcome)
