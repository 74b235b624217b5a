"""A chain through perfect games only, from a given one. A restart yields the game where it ends."""

from typing import Any

from gpusearch.engines.common.flaws import find_strays, loose_groups
from gpusearch.engines.common.lanes import bit_counts, load, popcount, store, total, union
from gpusearch.engines.common.layout import (
    BOXED,
    HELD,
    LANES,
    MATCH_COST,
    OPENER_GAIN,
    RUNNING,
    SOLVED,
    THRESHOLDS,
)
from gpusearch.engines.common.moves import body, copy_position, image
from gpusearch.engines.common.rng import random_word
from gpusearch.engines.local.restart import claim, note_step, report
from gpusearch.engines.local.ruin import accept, freeze, moved_entries, refill_hand, ruin
from gpusearch.jit import inlined, kernel
from gpusearch.rules.lattices.square import MAX_SIDE


@inlined
def likeness(tables: Any, position: Any) -> int:
    """How much of the board matches its own quarter turn, as an energy."""
    if not tables.minimise:
        return 0
    turned_empty = load(tables.usable, 0)
    matches, openers = turned_empty & 0, 0
    for colour in range(tables.colours):
        turned = turned_empty & 0
        for entry in range(MAX_SIDE):
            move = position.moves[colour, entry]
            if move < BOXED:
                turned |= body(tables, image(tables, move, 1))
                opens = union(body(tables, move) & load(tables.starts, colour * LANES))
                openers |= (opens != 0) << entry
        matches |= turned & load(position.own, tables.next_colour[colour] * LANES)
        turned_empty &= ~turned
    matches |= turned_empty & load(position.empty, 0)
    return int(MATCH_COST * total(bit_counts(matches)) - OPENER_GAIN * popcount(openers))


@inlined
def begin(tables: Any, state: Any) -> None:
    freeze(tables, state)
    for colour in range(tables.colours):
        store(state.accepted.moves, colour * LANES, HELD)  # so that every piece gets its owner
    accept(tables, state)
    state.progress.deepest = state.progress.pieces
    state.progress.energy = likeness(tables, state.accepted)


@inlined
def step(tables: Any, state: Any) -> None:
    progress = state.progress
    trial = state.work.position
    bits = random_word(progress.stream, 2 * progress.steps)
    salt = random_word(progress.stream, 2 * progress.steps + 1)
    if not ruin(tables, state, load(tables.usable, 0), bits):
        return
    if refill_hand(tables, state, tables.weights, salt, 0):
        return
    moved = False
    for colour in range(tables.colours):
        if moved_entries(state, colour):
            moved = True
            if loose_groups(tables, trial, colour, 1):
                return
    if not moved or find_strays(tables, trial):
        return
    energy = likeness(tables, trial)
    if energy <= progress.energy + tables.thresholds[salt & (THRESHOLDS - 1)]:
        accept(tables, state)
        progress.energy = energy


@kernel
def walk(
    all_tables: Any,
    leads: Any,
    controls: Any,
    states: Any,
    queue: Any,
    results: Any,
    games: Any,
    traces: Any,
) -> None:
    tables, control, state = all_tables[0], controls[0], states[0]
    for _ in range(control.allowance):
        if state.progress.active:
            step(tables, state)
            control.spent += 1
            if note_step(tables, state, traces, False) != RUNNING:
                copy_position(tables, state.work.position, state.accepted)
                report(tables, control, state, leads, results, games, SOLVED)
        elif claim(tables, control, state, queue):
            begin(tables, state)
        else:
            break
